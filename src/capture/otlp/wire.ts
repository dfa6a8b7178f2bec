// What is read of OTLP's JSON encoding, in which a 64-bit integer may be a number or a string.

interface AnyValue {
  stringValue?: string;
  intValue?: string | number;
  doubleValue?: number;
  boolValue?: boolean;
  bytesValue?: string;
  arrayValue?: { values?: AnyValue[] };
  kvlistValue?: { values?: KeyValue[] };
}

interface KeyValue {
  key: string;
  value?: AnyValue;
}

/** A span, an event of a span, a log record, or the scope that the next ones belong to. */
export interface Item {
  name?: string;
  eventName?: string;
  traceId?: string;
  spanId?: string;
  startTimeUnixNano?: string | number;
  endTimeUnixNano?: string | number;
  attributes?: KeyValue[];
  events?: Item[];
  body?: AnyValue;
  status?: { code?: number | string; message?: string };
}

export type Attributes = Record<string, unknown>;

export function plainValue(value: AnyValue = {}): unknown {
  if (value.arrayValue) return (value.arrayValue.values ?? []).map(plainValue);
  if (value.kvlistValue) return attributesOf(value.kvlistValue.values);
  if (value.intValue !== undefined) return Number(value.intValue);
  return value.stringValue ?? value.doubleValue ?? value.boolValue ?? value.bytesValue;
}

export const attributesOf = (list: KeyValue[] = []): Attributes =>
  Object.fromEntries(list.map(({ key, value }) => [key, plainValue(value)]));

/** The value of the first of these names that has one. The conventions have renamed most attributes. */
export const firstOf = (attributes: Attributes, ...names: string[]): unknown =>
  names.map((name) => attributes[name]).find((value) => value !== undefined);

/** Attributes such as `prefix.0.role`, as a list of objects. */
export function numbered(attributes: Attributes, prefix: string): Attributes[] {
  const list = new Map<number, [string, unknown][]>();
  for (const [key, value] of Object.entries(attributes)) {
    const [, index, field] = (key.startsWith(prefix) && /^\.(\d+)\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (field) list.set(Number(index), [...(list.get(Number(index)) ?? []), [field, value]]);
  }
  return [...list].sort(([a], [b]) => a - b).map(([, fields]) => Object.fromEntries(fields));
}
