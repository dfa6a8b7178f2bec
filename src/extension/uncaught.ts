/** Nobody reads the console of an extension's page, so what would end there is handed on to be shown. */
export function onUncaught(show: (error: unknown) => void): void {
  addEventListener("error", ({ error }) => error && show(error));
  addEventListener("unhandledrejection", ({ reason }) => show(reason));
}
