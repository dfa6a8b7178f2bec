import { useState } from "preact/hooks";
import { type CustomPrice, checkPrices } from "../../core/contract/prices.ts";
import { lacksPrice } from "../../core/present/wording.ts";
import { Table } from "../../figures/table.tsx";
import { Dialog, Problem } from "../controls/dialog.tsx";
import { useLoad } from "../controls/load.ts";
import { messageOf } from "../state/notices.ts";
import { usePanel } from "../state/panel.ts";

const FIELDS: [keyof CustomPrice, string][] = [
  ["input", "Input"],
  ["output", "Output"],
  ["read", "Read"],
  ["write", "Write"],
  ["longWrite", "Long write"],
];

export function PricesDialog({ onClose }: { onClose: () => void }) {
  const { host, session } = usePanel();
  const [problem, setProblem] = useState<string | null>(null);
  const { value: stored, error } = useLoad(() => host.service.prices(), []);
  // Taken once: a call that arrives must not move the row being typed in.
  const [rows] = useState(() => session.rows.peek());
  const prices = new Map(Object.entries(stored ?? {}));
  const models = [...new Set([...rows.flatMap((row) => row.model ?? []), ...prices.keys()])];
  const unpriced = new Set(rows.filter(lacksPrice).map((row) => row.model));

  const save = async (form: FormData) => {
    const entered = models.flatMap((model, index) => {
      const amounts = FIELDS.flatMap(([field]) => {
        const amount = form.get(`${field}-${index}`);
        return amount ? [[field, Number(amount)]] : [];
      });
      return amounts.length ? [[model, Object.fromEntries(amounts)]] : [];
    });
    try {
      // Only what was edited here is saved, since another window may have saved meanwhile.
      const all = new Map(Object.entries(checkPrices(Object.fromEntries(entered))));
      const changed = [...all].filter(([model, price]) =>
        FIELDS.some(([field]) => price[field] !== prices.get(model)?.[field]),
      );
      const removed = [...prices.keys()].filter((model) => !all.has(model));
      await host.service.changePrices(Object.fromEntries(changed), removed);
      onClose();
    } catch (failure) {
      setProblem(`Not saved: ${messageOf(failure)}.`);
    }
  };
  const columns = FIELDS.map(([field, label]) => ({
    label,
    text: (model: string) => (
      <input
        type="number"
        name={`${field}-${models.indexOf(model)}`}
        aria-label={`${label} price of ${model}`}
        min="0"
        step="any"
        defaultValue={prices.get(model)?.[field]}
      />
    ),
  }));
  const name = (model: string) => (
    <>
      {model}
      {unpriced.has(model) && <span class="tag">no price</span>}
    </>
  );
  return (
    <Dialog title="Your own prices" onClose={onClose} onSubmit={save}>
      <p class="faint">
        Dollars per million tokens, for every session. Leave a row empty to use the list price. A cache price that is
        left empty keeps its listed ratio to input. For a model with no list price, enter the read price too.
      </p>
      {stored && models.length > 0 && (
        <Table name="prices" columns={[{ label: "Model", text: name }, ...columns]} items={models} />
      )}
      {stored && models.length === 0 && <p>Models appear here once a session names them.</p>}
      <Problem>{problem ?? error}</Problem>
      <div class="inline actions">
        <button type="submit" id="save" class="button primary" disabled={!stored}>
          Save
        </button>
      </div>
    </Dialog>
  );
}
