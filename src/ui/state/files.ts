import { signal } from "@preact/signals";
import type { SessionService } from "../host.ts";
import type { Navigation } from "./navigation.ts";
import { messageOf, type Notices } from "./notices.ts";
import type { Session } from "./session.ts";

/** Files in and out. */
export class Files {
  readonly importing = signal<{ name: string; share: number } | null>(null);
  private cancelled = false;

  constructor(
    private readonly service: SessionService,
    private readonly session: Session,
    private readonly nav: Navigation,
    private readonly notices: Notices,
  ) {}

  /** Each file becomes a session; the last one stays open. */
  async import(files: File[]): Promise<void> {
    if (this.importing.value) return this.notices.add("Another import is running. Wait for it, or cancel it.");
    this.cancelled = false;
    this.notices.forget("import");
    for (const file of files) {
      if (this.cancelled) break;
      await this.importOne(file).catch((error) =>
        this.notices.add(`Could not import ${file.name}: ${messageOf(error)}`, { error: true, about: "import" }),
      );
    }
    this.importing.value = null;
  }

  cancelImport(): void {
    this.cancelled = true;
    this.service.cancelImport().catch(this.notices.fail);
  }

  /** Saves under the open session's name. */
  save(content: Blob, extension: string): void {
    const stem = this.session.name.value.replace(/\.(har|jsonl)$/i, "").match(/[\p{L}\p{N}]+/gu) ?? [];
    const link = document.createElement("a");
    link.download = `${["coldbyte", ...stem].join("-").slice(0, 60)}.${extension}`;
    link.href = URL.createObjectURL(content);
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  private async importOne(file: File): Promise<void> {
    const progress = (share: number) => {
      this.importing.value = { name: file.name, share };
    };
    progress(0);
    // Progress travels apart from the result, so it can arrive after it.
    const sessionId = await this.service.importFile(file, (share) => this.importing.value && progress(share));
    if (!sessionId) return;
    this.nav.showAll();
    this.nav.view.value = "requests";
    this.session.open(sessionId);
  }
}
