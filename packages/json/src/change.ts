import type { Slice } from '@russet/bytes/internals';
import { type Arithmetic, calculate, type JsonNumber } from './arithmetic';
import { NO_PATH, refuse } from './errors';
import { MAX_DEPTH } from './limits';
import { fromEnd, type Search } from './path/search';
import type { Path, Segment } from './path/syntax';
import { Document } from './tree/document';
import { Editor } from './tree/editor';
import { FALSE, NULL } from './tree/encoding';
import { Kind } from './tree/kinds';
import type { JsonType, Node, Route } from './tree/node';
import { type Draft, searchOf, type Workspace } from './workspace';

/** One result for each match of a path; undefined where the value was not of a type that the change applies to. */
export type Results<Result> = (Result | undefined)[];

export type Condition = 'nx' | 'xx' | undefined;

/** Where a value goes: over each of `routes`, or under `name` in the object at the only one. */
export interface Places {
  readonly routes: Route[];
  readonly name?: Slice;
}

/** Whoever asks for a change. */
export interface Caller {
  readonly isReplaying: boolean;
  /** Throws if the memory cannot be had. */
  reserve(bytes: number): void;
}

/** What a member may take beyond its own bytes, as runs split and an index grows. */
const SPARE_BYTES = 16;

/** The changes of Redis's commands. Each finds all its matches first. One that then fails keeps what it has done. */
export class Change {
  /** Whether anything was written. */
  isMade = false;
  private readonly editor: Editor;

  constructor(
    private readonly space: Workspace,
    readonly document: Document,
    private readonly caller: Caller,
  ) {
    this.editor = new Editor(document, space.work);
  }

  /** Only the last step of a path that has no wildcard, filter, slice or union can be made. */
  places(path: Path, condition?: Condition): Places {
    const { segments } = path;
    const search = this.search();
    const matches = condition === 'nx' ? [] : (this.routes(path) as Route[]);
    if (matches.length > 0 || condition === 'xx' || segments.length === 0) return { routes: matches };
    if (!segments.every(isStatic)) refuse('Err wrong static path');
    const last = segments[segments.length - 1];
    if (last.kind !== 'names')
      return search.first(path) ? { routes: [] } : refuse('ERR array index out of range');
    const [name] = last.names;
    const routes: Route[] = [];
    const visit = (node: Node) => {
      if (node.type === 'object' && node.member(name) === undefined) routes.push(node.route());
    };
    search.each(path, visit, segments.length - 1);
    return { routes, name };
  }

  /** Says whether it did. The draft may be used up. */
  set({ routes, name }: Places, value: Draft): boolean {
    const { document, editor } = this;
    const targets = outermost(routes);
    if (!this.admit(targets, value, name ? 1 : 0)) return false;
    for (const route of targets) {
      if (name) editor.addMember(this.at(route), name, value.document.root);
      else if (route.length > 0 || document.isFrozen) editor.replace(this.at(route), value.document.root);
      else document.take(value.document);
      this.isMade = true;
    }
    return true;
  }

  /** RFC 7396. A new member is the patch as it is. */
  merge(places: Places, patch: Draft): boolean {
    if (places.name) return this.set(places, patch);
    if (!this.admit(places.routes, patch, 0)) return false;
    this.isMade = true;
    for (const route of places.routes.toSorted(deeperFirst)) this.mergeAt(route, patch.document.root);
    return true;
  }

  /** Returns how many values went. The path must not be the root. */
  delete(path: Path): number {
    const routes = outermost(this.routes(path) as Route[])
      .reverse()
      .sort(deeperFirst);
    let deleted = 0;
    for (let first = 0, end = 1; first < routes.length; first = end++) {
      const parent = routes[first].slice(0, -1);
      while (end < routes.length && routes[end].length === parent.length + 1 && isWithin(routes[end], parent))
        end++;
      const positions = routes.slice(first, end).map((route) => route[parent.length]);
      this.isMade = true;
      deleted +=
        this.at(parent).kind === Kind.Object
          ? this.deleteMembers(parent, positions)
          : this.deleteElements(parent, positions);
    }
    return deleted;
  }

  /** Returns how many containers were emptied and numbers made 0. */
  clear(path: Path): number {
    const isFilled = (node: Node) => (node.isContainer ? node.count > 0 : node.isNumber && node.number !== 0);
    const routes = this.routes(path, isFilled).filter((route) => route !== undefined);
    for (const route of routes) {
      const node = this.at(route);
      if (node.parentKind > Kind.Mixed) refuse('ERR bad object type');
      if (node.isContainer) this.editor.setEmpty(node, node.kind);
      else this.editor.setInteger(node, 0);
      this.isMade = true;
    }
    return routes.length;
  }

  /** The operand is asked for only if there is a number to change. */
  calculate(path: Path, operation: Arithmetic, operand: () => Node, isExact = false): Results<JsonNumber> {
    let known: Node | undefined;
    return this.apply(
      this.routes(path, (node) => node.isNumber),
      (node) => {
        known ??= operand();
        const result = calculate(
          operation,
          node,
          known.isNumber ? known : refuse('bad input number'),
          isExact,
        );
        if (result.isFloat) this.editor.setFloat(node, result.value as number);
        else this.editor.setInteger(node, result.value);
        return result;
      },
    );
  }

  toggle(path: Path): Results<boolean> {
    return this.apply(this.routesTo(path, 'boolean'), (node) => {
      const value = node.tag === FALSE;
      this.editor.setBoolean(node, value);
      return value;
    });
  }

  /** Gives the new lengths. The text is asked for only if there is a string to add to. */
  appendText(path: Path, text: () => Slice): Results<number> {
    const routes = this.routesTo(path, 'string');
    const count = routes.filter(Boolean).length;
    if (count === 0) return routes.map(() => undefined);
    const added = text();
    this.caller.reserve(count * added.length);
    return this.apply(routes, (node) => this.editor.appendText(node, added));
  }

  /** At the end, without an index. Gives the new lengths. */
  insert(path: Path, index: number | undefined, values: Draft[]): Results<number> {
    const routes = this.routesTo(path, 'array');
    const targets = routes.filter((route) => route !== undefined);
    const depth = values.reduce((deepest, { depth }) => Math.max(deepest, depth), 0);
    if (!fit(targets, depth + 1)) refuse('ERR recursion limit exceeded');
    this.caller.reserve(
      targets.length * values.reduce((sum, { document }) => sum + document.size + SPARE_BYTES, 0),
    );
    return this.apply(
      routes,
      (array, route) => {
        const { count } = array;
        const first = index === undefined ? count : index < 0 ? count + index : index;
        if (first < 0 || first > count) refuse('ERR index out of bounds');
        for (const [i, { document }] of values.entries())
          this.editor.insert(i === 0 ? array : this.at(route), first + i, document.root);
        return count + values.length;
      },
      true,
    );
  }

  /** Gives null for an empty array. */
  pop(path: Path, index: number): Results<Node | null> {
    return this.apply(
      this.routesTo(path, 'array'),
      (array) => {
        if (array.count === 0) return null;
        const position = Math.min(fromEnd(index, array.count), array.count - 1);
        const copy = this.space.borrow(Document.copyOf(array.child(position) as Node));
        this.editor.removeElements(array, position, 1);
        return copy.root;
      },
      true,
    );
  }

  /** Keeps the elements from `start` to `stop`, and gives how many they are. */
  trim(path: Path, start: number, stop: number): Results<number> {
    return this.apply(
      this.routesTo(path, 'array'),
      (array, route) => {
        const { count } = array;
        const end = Math.min(fromEnd(stop, count) + 1, count);
        const first = Math.min(fromEnd(start, count), end);
        this.editor.removeElements(array, end, count - end);
        this.editor.removeElements(this.at(route), 0, first);
        return end - first;
      },
      true,
    );
  }

  private search(): Search {
    return searchOf(this.document, this.caller.isReplaying);
  }

  private at(route: Route): Node {
    return this.document.at(route) ?? refuse(NO_PATH);
  }

  private routes(path: Path, accepts?: (node: Node) => boolean): Results<Route> {
    const search = this.search();
    const routes: Results<Route> = [];
    search.each(path, (node) => {
      const route = accepts === undefined || accepts(node) ? node.route() : undefined;
      search.keep(route?.length);
      routes.push(route);
    });
    return routes;
  }

  private routesTo(path: Path, type: JsonType): Results<Route> {
    return this.routes(path, (node) => node.type === type);
  }

  /** Changes that shift elements go from the deepest and last match to the first. */
  private apply<Result>(
    routes: Results<Route>,
    change: (node: Node, route: Route) => Result,
    shifts = false,
  ): Results<Result> {
    const results: Results<Result> = routes.map(() => undefined);
    const order =
      shifts && routes.length > 1
        ? [...routes.keys()].reverse().sort((a, b) => deeperFirst(routes[a] ?? [], routes[b] ?? []))
        : undefined;
    for (let turn = 0; turn < routes.length; turn++) {
      const i = order ? order[turn] : turn;
      const route = routes[i];
      if (route === undefined) continue;
      results[i] = change(this.at(route), route);
      this.isMade = true;
    }
    return results;
  }

  /** Whether there is a place for a value, and it is not too deep there. */
  private admit(routes: Route[], { document, depth }: Draft, extraDepth: number): boolean {
    if (routes.length === 0 || !fit(routes, depth + extraDepth)) return false;
    this.caller.reserve(routes.length * (document.size + SPARE_BYTES));
    return true;
  }

  private mergeAt(route: Route, patch: Node): void {
    const { editor } = this;
    const target = this.at(route);
    if (patch.type !== 'object') {
      editor.replace(target, patch);
      return;
    }
    if (target.type !== 'object') editor.setEmpty(target, Kind.Object);
    for (const member = patch.members(); member.next(); ) {
      const object = this.at(route);
      const known = object.member(member.name());
      const position = known?.position ?? object.count;
      if (member.tag === NULL) {
        if (known) editor.removeMember(known);
      } else if (member.type === 'object') {
        if (!known) editor.addMember(object, member.name());
        this.mergeAt([...route, position], member);
      } else if (known) {
        editor.replace(known, member);
      } else {
        editor.addMember(object, member.name(), member);
      }
    }
  }

  /** In the order of their names, which decides where the others end up. */
  private deleteMembers(object: Route, positions: number[]): number {
    const member = this.at(object).members();
    const names = positions
      .toReversed()
      .map((position) => member.seek(position) && member.name().clone()) as Slice[];
    let deleted = 0;
    for (const name of names.sort((a, b) => a.compare(b))) {
      const known = this.at(object).member(name);
      if (known === undefined) continue;
      this.editor.removeMember(known);
      deleted++;
    }
    return deleted;
  }

  /** `positions` descend. As in Redis, one that is given twice takes two elements. */
  private deleteElements(route: Route, positions: number[]): number {
    const { count } = this.at(route);
    for (let first = 0, end = 1; first < positions.length; first = end++) {
      const array = this.at(route);
      if (positions[first] >= array.count) continue;
      while (positions[end] === positions[end - 1] - 1) end++;
      this.editor.removeElements(array, positions[end - 1], end - first);
    }
    return count - this.at(route).count;
  }
}

function isStatic(segment: Segment): boolean {
  return segment.kind === 'names'
    ? segment.names.length === 1
    : segment.kind === 'indexes' && segment.indexes.length === 1;
}

function fit(routes: Route[], depth: number): boolean {
  return routes.every((route) => route.length + depth <= MAX_DEPTH);
}

function deeperFirst(a: Route, b: Route): number {
  return b.length - a.length;
}

function isWithin(route: Route, outer: Route): boolean {
  return route.length > outer.length && outer.every((position, i) => route[i] === position);
}

/** In the document's order, without those that lie within another. */
function outermost(routes: Route[]): Route[] {
  if (routes.length < 2) return routes;
  const sorted = routes.toSorted((a, b) => {
    const fork = a.findIndex((position, i) => position !== b[i]);
    return fork < 0 || fork >= b.length ? a.length - b.length : a[fork] - b[fork];
  });
  let last = sorted[0];
  return sorted.filter((route) => {
    if (!isWithin(route, last)) last = route;
    return last === route;
  });
}
