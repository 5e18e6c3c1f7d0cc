// A JSON document as a tree. Its positions are those of all its values, in the order of its text.
import { Slice } from '@russet/bytes';
import {
  exactText,
  forEachMatch,
  JSON_TYPE,
  JsonError,
  type JsonNode,
  layoutOf,
  type RunLevel,
  runsAbove,
  type StoredDocument,
} from '@russet/json/extension';
import { formatCount, plural } from '../common/text';
import { alignmentOf, printOf } from './changes';
import { shown } from './fields';
import type { Changeable, Dissection, Page, View } from './model';
import { pageOf } from './pages';
import { extensionAnatomist, type Occasion, type Specimen, type Spot } from './specimen';

export interface JsonRow extends Changeable {
  /** Undefined for a container from an earlier page, which only leads to this one. */
  at?: number;
  /** For each container on the way down, whether it has more members after the one that leads here. */
  guides: boolean[];
  path: string;
  name: string;
  type: JsonNode['type'];
  value: string;
  packedAs?: string;
  /** How Russet holds it: as a phrase, and the first bytes of its name and of itself. */
  form: string;
  hex: [name: string, value: string];
  /** Whether the path matches it, or something under it. */
  mark?: 'found' | 'taken';
}

export interface JsonStructure {
  kind: 'json';
  rows: JsonRow[];
  /** The B-tree of a large container on the page, down to one member. */
  tree?: { path: string; member: string; levels: RunLevel[] };
}

type Memory = { prints: number[] };
type Route = number[];

interface Line {
  row: JsonRow;
  route: Route;
  tree: JsonStructure['tree'];
}

const PAGE_VALUES = 12;
const SHOWN_ANCESTORS = 3;
const SHOWN_STEPS = 8;
const HEX_BYTES = 7;
const READING = /^json\.(m?get|resp|type|strlen|arrlen|arrindex|objlen|objkeys)$/;

const FORMS = {
  tag: 'only a tag',
  integer: 'an integer',
  decimal: 'decimal digits',
  float: 'an IEEE float',
  string: 'length and bytes',
  block: 'in its own block',
  small: 'members follow',
  large: 'a B-tree of runs',
};

/** Visits a value and all under it, until the visitor returns true. */
function walk(node: JsonNode, visit: (node: JsonNode, depth: number) => unknown, depth = 0): boolean {
  if (visit(node, depth) === true) return true;
  if (!node.isContainer) return false;
  for (const member = node.members(); member.next(); ) if (walk(member, visit, depth + 1)) return true;
  return false;
}

/** From the root down to the value. */
const lineageOf = (node: JsonNode): JsonNode[] => (node.parent ? [...lineageOf(node.parent), node] : [node]);
const isNamed = ({ parent }: JsonNode) => parent?.type === 'object';
const leadsTo = (outer: Route, route: Route) => outer.every((position, i) => route[i] === position);

function nameOf(node: JsonNode, clip: number): string {
  return isNamed(node) ? shown(node.name().view(), clip) : node.parent ? `[${node.position}]` : '$';
}

const inQuotes = (text: string) => (text.startsWith('"') ? text : `"${text}"`);

function pathOf(node: JsonNode, clip: number): string {
  const steps = lineageOf(node).map((step) => {
    const name = nameOf(step, clip);
    return !isNamed(step) ? name : /^[\w:-]+$/.test(name) ? `.${name}` : `[${inQuotes(name)}]`;
  });
  return (steps.length > SHOWN_STEPS ? '…' : '') + steps.slice(-SHOWN_STEPS).join('');
}

function textOf(node: JsonNode, clip: number): string {
  if (node.type === 'object') return `{${plural(node.count, 'member')}}`;
  if (node.type === 'array') return `[${plural(node.count, 'element')}]`;
  return node.type === 'string' ? inQuotes(shown(node.text().view(), clip)) : String(exactText(node));
}

function hexOf({ bytes }: JsonNode, start: number, end: number): string {
  const first = bytes.subarray(start, Math.min(end, start + HEX_BYTES));
  const digits = Array.from(first, (byte) => byte.toString(16).padStart(2, '0'));
  return digits.join(' ') + (end - start > HEX_BYTES ? '…' : '');
}

function lineOf(node: JsonNode, clip: number, at?: number): Line {
  const { form, end, packedAs } = layoutOf(node);
  const below = lineageOf(node).slice(1);
  const inTree = below.findLast(({ parent }) => parent && layoutOf(parent).form === 'large');
  return {
    route: node.route(),
    tree: inTree?.parent && {
      path: pathOf(inTree.parent, clip),
      member: nameOf(inTree, clip),
      levels: runsAbove(inTree),
    },
    row: {
      at,
      guides: below.map(({ parent, position }) => position + 1 < (parent?.count ?? 0)),
      path: pathOf(node, clip),
      name: nameOf(node, clip),
      type: node.type,
      value: textOf(node, clip),
      packedAs,
      form: FORMS[form],
      hex: [hexOf(node, node.start, node.at), hexOf(node, node.at, end)],
    },
  };
}

/** The user's path, or that of a command that has only read: after a write, it may match other values. */
function pathIn({ sought }: View, { command }: Occasion): Slice | undefined {
  if (sought || !command || !READING.test(command.name)) return sought;
  const { name, args } = command;
  if (name === 'json.mget') return args.at(-1);
  let at = 2;
  while (name === 'json.get' && /^(indent|newline|space|format|noescape)$/i.test(`${args[at]}`))
    at += args[at].is('noescape') ? 1 : 2;
  return args[at];
}

/** A value that has only moved, as the last member does on a deletion, is not new. */
function newValues(change: Occasion<Memory>['change']): (position: number) => boolean {
  const alignment = alignmentOf(change);
  return (position) => {
    if (!change || !alignment?.isNew(position)) return false;
    const print = change.after.prints[position];
    const countIn = ({ prints }: Memory) => prints.filter((each) => each === print).length;
    return countIn(change.after) > countIn(change.before);
  };
}

class Tree implements Specimen<Memory> {
  constructor(private readonly document: StoredDocument) {}

  /** A print is of a value and the names that lead to it. It has no indexes, since those shift. */
  remember(): Memory {
    const prints: number[] = [];
    const places = [0];
    const nothing = new Slice();
    walk(this.document.root, (node, depth) => {
      const name = isNamed(node) ? node.name() : nothing;
      const { type, bytes, at, end } = node;
      const value = node.isContainer ? nothing : type === 'string' ? node.text() : new Slice(bytes, at, end);
      places[depth + 1] = printOf(name, nothing, places[depth] + type.length);
      prints.push(printOf(name, value, places[depth + 1]));
    });
    return { prints };
  }

  locate(view: View, occasion: Occasion<Memory>): Spot | undefined {
    const position = view.sought ? undefined : alignmentOf(occasion.change)?.position;
    if (position !== undefined) return { position };
    let first: Route | undefined;
    const refusal = this.search(pathIn(view, occasion), (node) => {
      first = node.route();
      return true;
    });
    if (refusal && view.sought) throw new RangeError(refusal);
    return first && { position: this.positionOf(first), isFound: true };
  }

  dissect(view: View, occasion: Occasion<Memory>): Dissection {
    let [values, deepest] = [0, 0];
    walk(this.document.root, (_, depth) => {
      values++;
      deepest = Math.max(deepest, depth);
    });
    const page = pageOf(view.isAligned ? { ...view, count: PAGE_VALUES } : view, values, 'values');
    const lines = this.linesOn(page, view.clip);
    const finding = this.mark(lines, pathIn(view, occasion), view.clip);
    const isNew = newValues(occasion.change);
    const hidden = lines.reduce((least, { route }) => Math.min(least, route.length), deepest);
    const rows = lines.map(({ row }) => ({
      ...row,
      guides: row.guides.slice(Math.max(0, hidden - 1)),
      isChanged: row.at !== undefined && isNew(row.at),
    }));
    const subject = lines.find(({ tree }, i) => tree && (rows[i].isChanged || rows[i].mark === 'found'));
    return {
      facts: { values, depth: deepest },
      headroom: [],
      page,
      structure: { kind: 'json', rows, tree: (subject ?? lines.findLast(({ tree }) => tree))?.tree },
      seeks: 'path',
      finding,
    };
  }

  private linesOn({ from, count }: Page, clip: number): Line[] {
    const lines: Line[] = [];
    let position = 0;
    walk(this.document.root, (node) => {
      if (position === from)
        lines.push(
          ...lineageOf(node)
            .slice(-SHOWN_ANCESTORS - 1, -1)
            .map((each) => lineOf(each, clip)),
        );
      if (position >= from) lines.push(lineOf(node, clip, position));
      return ++position === from + count;
    });
    return lines;
  }

  /** Marks what a path matches, and says how much that is. */
  private mark(lines: Line[], path: Slice | undefined, clip: number): string | undefined {
    if (path === undefined) return undefined;
    let matches = 0;
    const refusal = this.search(path, (node) => {
      const match = node.route();
      for (const { row, route } of lines) {
        if (leadsTo(route, match)) row.mark = route.length === match.length ? 'found' : (row.mark ?? 'taken');
      }
      matches++;
    });
    if (refusal) return refusal;
    const here = lines.filter(({ row }) => row.mark === 'found').length;
    const share = here < matches ? `, ${formatCount(here)} on this page` : '';
    return `The path ${shown(path.view(), clip * 3)} matches ${matches > 0 ? plural(matches, 'value') : 'nothing'}${share}.`;
  }

  private positionOf(route: Route): number {
    let position = 0;
    let node = this.document.root;
    for (const step of route) {
      node = node.members();
      position++;
      while (node.next() && node.position < step) walk(node, () => position++);
    }
    return position;
  }

  /** Gives the reason if the path is refused. */
  private search(path: Slice | undefined, visit: Parameters<typeof forEachMatch>[2]): string | undefined {
    try {
      if (path) forEachMatch(this.document, path, visit);
      return undefined;
    } catch (error) {
      if (!(error instanceof JsonError)) throw error;
      return `The path is refused: ${error.message.replace(/^ERR |^Error occurred.*?, Error /, '')}`;
    }
  }
}

export const JSON_DOCUMENTS = extensionAnatomist(JSON_TYPE, (document) => new Tree(document));
