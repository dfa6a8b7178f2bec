// Which of a folder's files are read. Only here do names count: what a file holds is told by its bytes.

export const NO_CAPTURE_FILE = "It holds no .har, .json or .jsonl file.";

/** Rotated logs end in a number. */
export const hasCaptureName = (path: string): boolean => /\.(har|json|jsonl|ndjson)(\.\d+)?(\.gz)?$|\.zip$/i.test(path);

/** A file or folder that systems and tools leave among the user's own. */
export const isClutter = (name: string): boolean => /^(\.|__MACOSX$|node_modules$)/.test(name);

/** Playwright keeps bodies beside its HAR, each named by its hash. */
export const mayBeAttachment = (path: string): boolean => /(^|\/)[\da-f]{32,40}\.\w+$/.test(path);
