import type { Slice } from '@russet/bytes';
import { shown } from '../../anatomy/fields';
import { type Child, html } from './dom';
import { KeyList } from './key-list';
import type { Status } from './status';
import type { Workspace } from './workspace';

/** Long enough for a download to begin. */
const DOWNLOAD_MILLISECONDS = 60_000;
const REFRESH_MILLISECONDS = 50;
const NAME_BYTES = 60;

interface PanelOptions {
  title: string;
  remark: string;
  /** The name of the file that it saves. */
  savedAs: string;
  /** More buttons. */
  actions?: Child;
  /** The user has turned the workbench to another key, or to none. */
  onChoice(): void;
  /** Keys have changed without a command, as when one expires. */
  onChange(): void;
}

/** The side of the page for a workspace: its name, its keys, and a button that saves them. */
export class Panel {
  readonly element: HTMLElement;
  readonly keyList: KeyList;
  private savedChanges: number;

  constructor(
    readonly workspace: Workspace,
    private readonly status: Status,
    private readonly options: PanelOptions,
  ) {
    const { title, remark, actions, onChange } = options;
    const { core } = workspace.engine;
    const save = html('button.save', { type: 'button', click: () => this.save() }, 'Save RDB');
    this.savedChanges = core.changes;
    this.keyList = new KeyList(workspace, status, (db, key) => this.open(db, key));
    this.element = html(
      'section.guide.keyspace',
      {},
      html('header', {}, html('h2', { title }, title), actions, save),
      html('p', {}, remark),
      this.keyList.element,
    );
    let timer: ReturnType<typeof setTimeout> | undefined;
    const refresh = () => {
      timer = undefined;
      onChange();
    };
    core.hooks.keyChanged.listen(() => {
      if (timer === undefined && workspace.bench.connection.client.depth === 0)
        timer = setTimeout(refresh, REFRESH_MILLISECONDS);
    });
  }

  get hasUnsavedChanges(): boolean {
    return this.workspace.engine.core.changes !== this.savedChanges;
  }

  async open(db: number, key: Slice | undefined): Promise<void> {
    const name = key && shown(key.view(), NAME_BYTES);
    try {
      if (key) await this.status.watch(`Reading ${name}`, (job) => this.workspace.open(job, db, key));
      else this.workspace.bench.look(undefined);
      this.options.onChoice();
    } catch (error) {
      this.status.fail(`open ${name}`, error);
    }
  }

  private async save(): Promise<void> {
    const download = this.options.savedAs;
    const { changes } = this.workspace.engine.core;
    try {
      const href = URL.createObjectURL(await this.status.watch('Saving', (job) => this.workspace.save(job)));
      html('a', { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
      this.savedChanges = changes;
    } catch (error) {
      this.status.fail(`save ${download}`, error);
    }
  }
}
