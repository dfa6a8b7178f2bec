/** Bad input or usage. The message is one line for the user. */
export class InputError extends Error {
  override name = "InputError";
}

/** Input past a stated limit. It ends the whole reading, where other faults cost only a line or a file. */
export class LimitError extends InputError {}
