import { fingerprint } from "../../core/common/hash.ts";
import { getOrAdd } from "../../core/common/lists.ts";
import { utf8Length } from "../../core/common/measure.ts";
import { closingQuote, secretsInFields } from "./in-fields.ts";
import type { Secret } from "./in-text.ts";
import { secretsInText } from "./in-text.ts";

const MASKED = /^\w{0,4}\*+$/;
/** A fingerprint of anything shorter could be undone by trying every password. */
const UNGUESSABLE_LENGTH = 16;

/** The short secrets of one session, numbered as they come. A number shows a change and tells nothing else. */
export type SecretNumbers = Map<string, number>;

/** As many bytes as the secret, starting with a mark that differs for each secret. */
function mask(value: string, bytes: number, numbers: SecretNumbers): string {
  const mark =
    value.length >= UNGUESSABLE_LENGTH
      ? fingerprint(value, 4)
      : getOrAdd(numbers, value, () => numbers.size).toString(36);
  return mark.slice(-bytes).padEnd(bytes, "*");
}

/**
 * Masks credentials in JSON, or in any fragment of it, at equal length so that offsets hold.
 * `key` is the top-level key that the fragment stands under; `known` are this call's own credentials.
 */
export const maskCredentials = (json: string, known: string[], key = "", numbers: SecretNumbers = new Map()): string =>
  hide(json, [...secretsInFields(json, key), ...secretsInText(json)], known, numbers);

/** The same for a stretch that may begin inside a string, where fields cannot be told. */
export const maskText = (text: string, known: string[], numbers: SecretNumbers): string =>
  hide(text, secretsInText(text), known, numbers);

export const hasSecretField = (json: string, key: string): boolean => secretsInFields(json, key).length > 0;

export const hasSecretText = (text: string, known: string[]): boolean =>
  secretsInText(text).length > 0 || known.some((secret) => text.includes(secret));

function hide(json: string, secrets: Secret[], known: string[], numbers: SecretNumbers): string {
  secrets.sort((a, b) => a.start - b.start || b.end - a.end);
  let masked = "";
  let copied = 0;
  for (const secret of secrets) {
    const start = Math.max(secret.start, copied);
    // A value whose own quote is missing must not run past the string that holds it.
    const spelled = json.slice(start, Math.min(secret.end, closingQuote(json, start)));
    if (!spelled) continue;
    masked +=
      json.slice(copied, start) + (MASKED.test(spelled) ? spelled : mask(secret.value, utf8Length(spelled), numbers));
    copied = start + spelled.length;
  }
  return known.reduce(
    (text, secret) => text.replaceAll(secret, mask(secret, secret.length, numbers)),
    masked + json.slice(copied),
  );
}
