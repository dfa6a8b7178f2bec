/** See `asScript` in vite.config.ts. */
declare module "*?script-text" {
  const text: string;
  export default text;
}
