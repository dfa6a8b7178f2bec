import { flatMap } from "../../core/common/lists.ts";

/** Keys known by their shape. The group is the part to hide. */
const KEY_SHAPES = [
  /(?:sk|xai|pplx|csk|nvapi|glpat|xox[abprs])-([\w-]{20,})/,
  /(?:gsk|hf|gh[opsur]|github_pat|[sr]k_live|[sr]k_test|vck|fw|r8)_(\w{20,})/,
  /(?:AIza|ya29\.)([\w-]{35,})/,
  /A[KS]IA([A-Z0-9]{16})\b/,
  /eyJ([\w-]{8,4000}\.eyJ[\w-]+(?:\.[\w-]+|$)|[\w-]{300,4000}$)/,
  /Bearer ([\w.~+/=*-]{20,})/,
  /[Aa]uthorization["']?: ?["']?(?:Basic|Token) ([\w+/=*-]{8,})/,
  /PRIVATE KEY-----([A-Za-z0-9+/=\s]{40,8000})/,
];
/** A key starts a word, which a colour code or a percent escape may stand right before. */
const WORD_START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\[[\d;]{0,16}[A-Za-z]|%[\dA-F]{2}))`;
const NAME =
  "password|passwd|secret|api[_-]?key|(?:access|private|secret)[_-]?key|(?:access|auth|refresh|session|api)[_-]?token";
/** Credentials known by what stands before them: in a URL, as a quoted value in any notation, or in an environment file. */
const LABELLED = [
  /[?&;](?:X-(?:Amz|Goog)-(?:Signature|Credential|Security-Token)|signature|sig|token|access_token|key|api[_-]?key)=([\w.~%+/=*-]{6,})/,
  /:\/\/[\w.%-]{0,64}:([^\s"/@]{1,256})@/,
  new RegExp(
    String.raw`(?:${NAME})["']?\s{0,3}[:=]\s{0,3}(?:"((?:[^"\\\n]|\\.){1,4000})(?:"|\\?$)|'([^'"\n]{1,4000})(?:'|$))`,
  ),
  new RegExp(String.raw`(?:${NAME})=([^\s"'&;()<>\\]{6,})(?![^\s"'&;\\])`),
];
const anyOf = (patterns: RegExp[]) => patterns.map((pattern) => pattern.source).join("|");
const SECRET_TEXT = [new RegExp(`${WORD_START}(?:${anyOf(KEY_SHAPES)})`, "dg"), new RegExp(anyOf(LABELLED), "dgi")];

/** Every secret above has one of these, however its punctuation is escaped. Each starts at a mark that is quick to search for. */
const SIGN = new RegExp(
  anyOf([
    /-(?<=(?:sk|xai|pplx|nvapi|glpat|xox.|KEY)-)(?:[\w-]{20}|----)/,
    /_(?<=(?:gsk|hf|gh.|pat|live|test|vck|fw|r8)_)\w{20}/,
    /AIza|29\.(?<=ya29\.)|A[KS]IA|J(?<=eyJ)|Bearer /,
    /@(?<=:[^\s"/@]{1,1024}@)/,
    /\\u00[2-7]/,
  ]),
);
const LABEL_SIGN =
  /[:=](?<=(?:key|token|secret|passw(?:or)?d|authorization|sig|signature|credential)(?:[\\"'\s]|\\[fnrt]|\\u\w{4})*.)/i;

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
/** A body holds JSON in strings, such as arguments, and those hold it in turn, such as a file that was read. */
const MOST_LEVELS = 4;

export interface Secret {
  start: number;
  end: number;
  /** As it reads with its escapes undone, so that their spelling makes no difference. */
  value: string;
}

/** Looks at the text as a model would read it, one level of escapes at a time. */
export function secretsInText(text: string, level = 0): Secret[] {
  if (!level && !SIGN.test(text) && !LABEL_SIGN.test(text)) return [];
  const plain = level < MOST_LEVELS ? text.replace(ESCAPE, (spelled) => JSON.parse(`"${spelled}"`)) : text;
  // Below the last level, only a quoted value is surer with its escapes in place.
  const found = flatMap(SECRET_TEXT.slice(plain === text ? 0 : 1), (pattern) =>
    flatMap([...text.matchAll(pattern)], ({ indices = [] }) => {
      const [start, end] = indices.findLast(Boolean) ?? [0, 0];
      return plain === text || text[start - 1] === '"' ? { start, end, value: text.slice(start, end) } : [];
    }),
  );
  if (plain === text) return found;
  const inner = secretsInText(plain, level + 1);
  const escapes = inner.length ? [...text.matchAll(ESCAPE)] : [];
  const spelledAt = (offset: number) =>
    escapes.reduce((at, { 0: spelled, index }) => (index < at ? at + spelled.length - 1 : at), offset);
  return [...found, ...inner.map(({ start, end, value }) => ({ start: spelledAt(start), end: spelledAt(end), value }))];
}
