import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { PlanName } from "../../core/contract/views.ts";
import { hasSafePlan, planHeadline } from "../../core/present/plan.ts";
import { Dialog } from "../controls/dialog.tsx";
import { usePanel } from "../state/panel.ts";
import { WholeSession } from "./whole-session.tsx";

interface Closable {
  onClose: () => void;
}

export function SaveSessionDialog({ onClose }: Closable) {
  const { service } = usePanel().host;
  return (
    <HarDialog title="Save session" ending="har" write={() => service.saveSession()} onClose={onClose}>
      <p class="note">
        This file holds <b>whole prompts and answers</b>. Credentials are removed, but nothing else is. To share
        findings, export a report instead.
      </p>
      <p>Import the file here, or give it to the command line, to get the same analysis.</p>
    </HarDialog>
  );
}

export function FixedRequestsDialog({ onClose }: Closable) {
  const { host, session, nav } = usePanel();
  const plan = session.overview.value?.plan;
  const names: PlanName[] = plan && hasSafePlan(plan) ? ["steps", "safeSteps"] : ["steps"];
  const [name, setName] = useState(names.includes(nav.plan.value) ? nav.plan.value : "steps");
  return (
    <HarDialog
      title="Fixed requests"
      ending="fixed.har"
      write={() => host.service.fixedRequests(name)}
      onClose={onClose}
    >
      <p>Each request as it would have been sent with every step of the plan, ticked or not.</p>
      {names.map((one) => (
        <label key={one}>
          <input type="radio" name="plan" value={one} checked={one === name} onChange={() => setName(one)} />
          {plan && planHeadline(plan, one)}
        </label>
      ))}
      <p class="note">
        This file holds <b>whole prompts</b>, and no credentials, answers or usage.
      </p>
    </HarDialog>
  );
}

interface Props extends Closable {
  title: string;
  ending: string;
  write: () => Promise<Blob>;
  children: ComponentChildren;
}

function HarDialog({ title, ending, write, onClose, children }: Props) {
  const { files, notices } = usePanel();
  const [saving, setSaving] = useState(false);
  const save = () => {
    setSaving(true);
    write()
      .then((har) => files.save(har, ending), notices.fail)
      .finally(onClose);
  };
  return (
    <Dialog title={title} onClose={onClose} onSubmit={save}>
      {children}
      <WholeSession />
      <div class="inline actions">
        {saving && <progress aria-label="Writing the file" />}
        <button type="submit" id="save" class="button primary" disabled={saving}>
          Save as HAR
        </button>
      </div>
    </Dialog>
  );
}
