import { Slice } from '@russet/bytes';
import { formatBytes, plural } from '../../common/text';
import { escapeGlob } from '../dump/listing';
import type { Share } from '../dump/survey';
import { html } from './dom';
import { FILE } from './header';
import { MemoryMap } from './memory-map';
import type { Dump } from './open-dump';
import { Panel } from './panel';
import type { Status } from './status';
import { Workspace } from './workspace';

/** The state of a history entry that shows a key. That of a map is a number, and none is the map of all keys. */
const DRAWING = 'drawing';

function remarkOn({ file: { origin, summary }, unread }: Dump): string {
  const { savedAt, version, trailingBytes } = summary;
  const time =
    savedAt > 0
      ? `the save, ${new Date(savedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`
      : 'the start of 1970';
  return [
    `${formatBytes(origin.size)} of RDB ${version}. Commands change a copy, whose clock stands at ${time}.`,
    unread?.areForeign === false && 'Each key is read when it is needed.',
    unread?.areForeign &&
      unread.count > 0 &&
      `Commands cannot reach ${plural(unread.count, 'key')} of other modules.`,
    trailingBytes > 0 && `The last ${formatBytes(trailingBytes)}, after the RDB data, are ignored.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A dump on the page: its keys, and the map of their memory. Going between them adds to the browser's history. */
export class FilePlace {
  readonly panel: Panel;
  readonly map: MemoryMap;
  /** A browser writes its history to disk, so an entry holds only an index into these. */
  private readonly prefixes = [''];
  private lastPrefix = '';

  constructor(
    readonly name: string,
    private readonly dump: Dump,
    status: Status,
    private readonly redraw: () => void,
  ) {
    const click = () => this.go(this.lastPrefix);
    this.map = new MemoryMap(dump.file, status, (share) => this.choose(share));
    this.panel = new Panel(new Workspace(dump.engine, dump.unread), status, {
      title: name,
      remark: remarkOn(dump),
      savedAs: `${name.replace(/\.rdb$/i, '')}-edited.rdb`,
      actions: html('button.memory', { type: 'button', click }, 'Memory'),
      onChoice: () => {
        this.leaveMap();
        redraw();
      },
      onChange: redraw,
    });
  }

  /** The prefix whose map the history's entry asks for, unless it asks for the workbench's key. */
  get prefix(): string | undefined {
    return history.state === DRAWING ? undefined : (this.prefixes[history.state] ?? '');
  }

  /** Brings the map up to date, and says whether it is to be shown. */
  follow(): boolean {
    const { prefix } = this;
    if (prefix === undefined) {
      this.map.stop();
      return false;
    }
    this.lastPrefix = prefix;
    this.map.show(prefix);
    return true;
  }

  /** Goes to the drawing, if the workbench has a key to draw. */
  leaveMap(): void {
    if (this.prefix !== undefined && this.panel.workspace.bench.key)
      history.pushState(DRAWING, '', `#${FILE}`);
  }

  close(): void {
    const { file, engine, unread } = this.dump;
    this.map.stop();
    this.panel.keyList.stop();
    for (const part of [file, unread?.file, engine]) part?.close();
  }

  private go(prefix: string): void {
    if (prefix !== this.prefix) history.pushState(this.prefixes.push(prefix) - 1, '', `#${FILE}`);
    this.redraw();
  }

  private choose({ kind, name, db = 0 }: Pick<Share, 'kind' | 'name' | 'db'>): void {
    if (kind === 'prefix') this.go(name);
    else if (kind === 'key') this.panel.open(db, Slice.fromLatin1(name));
    else this.panel.keyList.filterBy(`${escapeGlob(name)}*`);
  }
}
