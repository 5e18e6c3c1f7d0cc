import type { Core } from '@russet/keyspace/host';
import { Files } from '../disk/files';
import { Replacement } from '../disk/replacement';
import { runInBackground, runNow, type Steps } from '../disk/steps';
import { AppendLog } from './append-log';
import type { AofFolder } from './folder';
import type { Part } from './manifest';
import { Rewriter } from './rewriter';

/** All that is left to do is to rename the manifest. */
interface Prepared {
  folder: AofFolder;
  parts: [base: Part, increment: Part];
  manifest: Replacement;
}

/**
 * A primary's snapshot on its way to becoming the AOF's base. All writing and syncing is done in the background
 * beforehand, so that the AOF changes in the same instant as the data. No fault is thrown: it gives up, and
 * `adopt` then falls back on a rewrite.
 */
export class IncomingBase {
  private readonly files: Files;
  private readonly log: AppendLog;
  private readonly rewriter: Rewriter;
  private readonly ending = new AbortController();
  private file: Replacement | undefined = undefined;
  private prepared: Prepared | undefined = undefined;
  /** What to remove if it is given up. */
  private madePaths: string[] = [];
  private releaseRewrites: (() => void) | undefined = undefined;

  constructor(private readonly core: Core) {
    this.files = core.use(Files);
    this.log = core.use(AppendLog);
    this.rewriter = core.use(Rewriter);
    if (!this.log.isOn) return;
    try {
      const folder = this.rewriter.openFolder();
      if (!this.files.exists(folder.path)) runNow(this.files.makeFolder(folder.path));
      this.file = new Replacement(this.files, folder.pathOf(folder.nextBase()));
    } catch (error) {
      this.fail(error as Error);
    }
  }

  /** The chunk must not change afterwards. */
  async write(chunk: Uint8Array): Promise<void> {
    try {
      this.file?.queue(chunk);
      if (this.file?.isCongested) await this.file.caughtUp();
    } catch (error) {
      this.fail(error as Error);
    }
  }

  /** After the last chunk. */
  async prepare(): Promise<void> {
    try {
      if (this.file !== undefined) await runInBackground(this.preparation(this.file), this.ending.signal);
    } catch (error) {
      this.fail(error as Error);
    }
  }

  /** In the instant in which the snapshot, of this size, has become the data. */
  adopt(size: number): void {
    const { prepared, log } = this;
    try {
      if (prepared !== undefined && size === this.file?.size) {
        this.switchTo(prepared);
        return;
      }
    } catch (error) {
      this.fail(error as Error);
    }
    this.discard();
    log.rebase();
  }

  /** Harmless after `adopt`. */
  discard(): void {
    this.ending.abort();
    this.file?.discard();
    this.prepared?.manifest.discard();
    for (const path of this.madePaths.splice(0)) this.files.discard(path);
    this.file = undefined;
    this.prepared = undefined;
    this.releaseRewrites?.();
    this.releaseRewrites = undefined;
  }

  private *preparation(file: Replacement): Steps {
    const { files, rewriter } = this;
    yield file;
    if (!this.log.isOn) return;
    this.releaseRewrites = rewriter.holdOff(() => this.discard());
    const folder = rewriter.openFolder();
    yield* rewriter.furnish(folder);
    const parts: Prepared['parts'] = [folder.nextBase(), folder.nextIncrement()];
    // A power cut may undo the final rename, and must then find the new files accounted for.
    yield* folder.commit(folder.partsAwaiting(parts[0], { ...parts[1], type: 'h' }));
    this.madePaths = parts.map((part) => folder.pathOf(part));
    file.commit(this.madePaths[0]);
    files.open(this.madePaths[1]).close();
    yield files.folder(folder.path);
    const manifest = folder.draft(parts);
    this.prepared = { folder, parts, manifest };
    yield manifest;
  }

  private switchTo({ folder, parts, manifest }: Prepared): void {
    const { core, files, log } = this;
    const oldPaths = folder.paths;
    const folderSync = files.folder(folder.path);
    const increment = folder.openIncrement(parts[1], folderSync);
    log.write();
    try {
      folder.enact(manifest, parts);
    } catch (error) {
      increment.close();
      throw error;
    }
    this.madePaths = [];
    log.breakOff(undefined);
    log.switchTo(increment);
    this.rewriter.adopt(folder);
    this.discard();
    folderSync.syncInBackground().then(
      () => {
        if (!core.isClosed) for (const path of oldPaths) files.discard(path);
      },
      // The increment's own sync reports it.
      () => {},
    );
  }

  private fail({ message }: Error): void {
    if (!this.ending.signal.aborted)
      this.core.log('warning', `Cannot keep the primary's snapshot as the AOF's base: ${message}`);
    this.discard();
  }
}
