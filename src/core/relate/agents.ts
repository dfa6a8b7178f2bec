export const MAIN_AGENT = "main";
/** One fault in more agents than this comes from code that they share. */
export const MOST_AGENTS_APART = 4;
