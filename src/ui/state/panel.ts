import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Host } from "../host.ts";
import { Files } from "./files.ts";
import { Navigation } from "./navigation.ts";
import { Notices } from "./notices.ts";
import { Session } from "./session.ts";

export function createPanel(host: Host) {
  const notices = new Notices();
  const session = new Session(host, notices);
  const nav = new Navigation(session);
  return { host, notices, session, nav, files: new Files(host.service, session, nav, notices) };
}

/** All the state that the views share. */
export type Panel = ReturnType<typeof createPanel>;

export const PanelContext = createContext<Panel | null>(null);

export const usePanel = (): Panel => useContext(PanelContext) as Panel;
