import type { ComponentChild } from "preact";
import type { Column } from "../core/present/columns.ts";

/** A column that may draw more than text. */
export type DrawnColumn<T> = Omit<Column<T>, "text" | "label"> & {
  label: ComponentChild;
  text: (item: T) => ComponentChild;
};

export const cellClass = <T,>({ numeric, alarm, estimated }: DrawnColumn<T>, item?: T): string | undefined =>
  [numeric && "number", item && alarm?.(item) && "bad", item && estimated?.(item) && "estimated"]
    .filter(Boolean)
    .join(" ") || undefined;

export function Table<T>({ name, columns, items }: { name: string; columns: DrawnColumn<T>[]; items: T[] }) {
  return (
    <table class={name}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th class={cellClass(column)}>{column.label}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr>
            {columns.map((column) => (
              <td class={cellClass(column, item)}>{column.text(item)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
