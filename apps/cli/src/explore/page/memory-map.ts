import { Slice } from '@russet/bytes';
import { shown } from '../../anatomy/fields';
import { formatBytes, formatCount, plural } from '../../common/text';
import { TYPE_COLOURS } from '../../rdb/memory/colours';
import type { DumpFile } from '../dump/dump-file';
import type { Share, Survey } from '../dump/survey';
import { type Child, fill, html } from './dom';
import type { Status } from './status';
import { treemap } from './treemap';

const NAME_BYTES = 200;

const spelled = (name: string) => shown(Slice.fromLatin1(name).view(), NAME_BYTES);

function labelOf({ kind, name }: Share): string {
  return kind === 'others' ? '(others)' : `${spelled(name)}${kind === 'prefix' ? '*' : ''}`;
}

function typesOf({ bytesByType }: Share): [type: string, bytes: number][] {
  return [...bytesByType].filter(([, bytes]) => bytes > 0).sort((a, b) => b[1] - a[1]);
}

function percent(bytes: number, total: Share): string {
  return `${((100 * bytes) / total.memoryBytes).toFixed(1)}%`;
}

function coloured(element: HTMLElement, type: string): HTMLElement {
  element.style.setProperty('--colour', TYPE_COLOURS.get(type) ?? TYPE_COLOURS.get('module') ?? null);
  return element;
}

/** Where the memory of a file's keys goes, one level of prefixes at a time. */
export class MemoryMap {
  readonly element = html('main.map');
  private readonly tiles = html('div.tiles');
  private survey: Survey | undefined;
  private surveying = new AbortController();

  /** `onChoice` gets a prefix to go to, a key to open, or the others of the prefix that is shown. */
  constructor(
    private readonly file: DumpFile,
    private readonly status: Status,
    private readonly onChoice: (share: Pick<Share, 'kind' | 'name' | 'db'>) => void,
  ) {
    new ResizeObserver(() => this.layOut()).observe(this.tiles);
  }

  /** A prefix has one character for each byte. */
  async show(prefix: string): Promise<void> {
    const controller = new AbortController();
    const onPartial = (survey: Survey | undefined) =>
      this.draw(prefix, survey, 'So far; the file is being read again.');
    this.stop();
    this.surveying = controller;
    onPartial(undefined);
    this.element.ariaBusy = 'true';
    try {
      const survey = this.status.watch('Measuring', (job) => this.file.survey(job, prefix), {
        controller,
        onPartial,
      });
      this.draw(prefix, await survey);
    } catch (error) {
      if (this.surveying !== controller) return;
      this.draw(prefix, this.survey, 'The measuring was stopped, so this is only part of these keys.');
      this.status.fail('measure the file', error);
    }
    this.element.ariaBusy = 'false';
  }

  stop(): void {
    this.surveying.abort();
  }

  private draw(prefix: string, survey: Survey | undefined, caveat?: string): void {
    this.survey = survey;
    fill(
      this.element,
      this.drawPath(prefix),
      caveat && html('p.caveat', {}, caveat),
      survey &&
        (survey.total.keys > 0
          ? this.drawSurvey(survey)
          : !caveat && html('p.empty', {}, 'The file has no keys.')),
    );
    this.layOut();
  }

  private drawPath(prefix: string): Child {
    const segments = prefix.match(/[^:]*:/g) ?? [];
    const step = (text: string, depth: number) => {
      const click = () => this.onChoice({ kind: 'prefix', name: segments.slice(0, depth).join('') });
      return depth === segments.length
        ? html('h2', {}, text)
        : html('button', { type: 'button', click }, text);
    };
    return html('nav.path', { 'aria-label': 'Prefix' }, ['All keys', ...segments.map(spelled)].map(step));
  }

  private drawSurvey({ total, shares, isExact }: Survey): Child {
    const fact = (name: string, text: string) => html('div', {}, html('dt', {}, name), html('dd', {}, text));
    const type = ([name, bytes]: [string, number]) =>
      coloured(html('li', {}, `${name} ${percent(bytes, total)}`), name);
    const row = (share: Share) =>
      html(
        'tr',
        {},
        html('td', {}, this.drawChoice('button', share, labelOf(share))),
        html('td', {}, share.kind === 'key' ? `db ${share.db}` : plural(share.keys, 'key')),
        html('td', {}, formatBytes(share.memoryBytes)),
        html('td', {}, percent(share.memoryBytes, total)),
      );
    const tile = (share: Share) =>
      this.drawChoice(
        `button.tile.${share.kind}`,
        share,
        html(
          'span',
          {},
          html('b', {}, labelOf(share)),
          formatBytes(share.memoryBytes),
          share.kind !== 'key' && html('small', {}, plural(share.keys, 'key')),
        ),
      );
    return [
      html(
        'div.totals',
        {},
        html(
          'dl',
          {},
          fact('keys', formatCount(total.keys)),
          fact('in memory, estimated', formatBytes(total.memoryBytes)),
        ),
        html('ul', {}, typesOf(total).map(type)),
      ),
      fill(this.tiles, shares.map(tile)),
      html('table', {}, shares.map(row)),
      html(
        'small',
        {},
        'An estimate of MEMORY USAGE in Redis 8.8, for all databases of the file as it was opened. Each colour is that of the type that takes most.',
        !isExact &&
          ' There were too many prefixes to follow, so part of a named one may be among the others.',
      ),
    ];
  }

  private drawChoice(selector: string, share: Share, content: Child): HTMLElement {
    const types = typesOf(share);
    const title = [labelOf(share), ...types.map(([type, bytes]) => `${type}: ${formatBytes(bytes)}`)].join(
      '\n',
    );
    const click = () => this.onChoice(share);
    // The table has the same choices for the keyboard.
    const tabindex = selector.includes('tile') && -1;
    return coloured(html(selector, { type: 'button', title, tabindex, click }, content), types[0][0]);
  }

  private layOut(): void {
    const { clientWidth: width, clientHeight: height, children } = this.tiles;
    const weights = this.survey?.shares.map(({ memoryBytes }) => memoryBytes) ?? [];
    for (const [index, box] of treemap(weights, { left: 0, top: 0, width, height }).entries()) {
      for (const [name, pixels] of Object.entries(box))
        (children[index] as HTMLElement).style.setProperty(name, `${pixels}px`);
    }
  }
}
