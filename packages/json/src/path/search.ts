import { Regex, RegexError, type Slice } from '@russet/bytes/internals';
import { refuse } from '../errors';
import { Kind } from '../tree/kinds';
import { Node } from '../tree/node';
import type { Operand, Operator, Path, Segment, Test } from './syntax';

/** Gets each match in turn, as a node that is valid during the call. It returns true to end the search. */
// biome-ignore lint/suspicious/noConfusingVoidType: most visitors have no wish to stop
export type Visitor = (node: Node) => boolean | void;

/** Reading or writing this many bytes counts as a step. */
const BYTES_PER_STEP = 8;
const KEPT_PATTERNS = 16;
/** What a match that is kept takes of the JavaScript heap, at most, and how often that is checked. */
const KEPT_MATCH_BYTES = 160;
const KEPT_BETWEEN_CHECKS = 65_536;

/** Follows paths through one document, within a number of steps. */
export class Search {
  private constants: Node[][] = [];
  private patterns: Map<string, Regex | undefined> | undefined = undefined;
  private kept = 0;

  constructor(
    readonly root: Node,
    private steps: number,
  ) {}

  /** Visits the matches of the first `length` segments. */
  each({ segments, constants }: Path, visit: Visitor, length = segments.length): void {
    this.constants = [];
    for (const operand of constants) this.constants.push(this.valuesOf(operand, this.root));
    this.walk(length < segments.length ? segments.slice(0, length) : segments, 0, this.root, visit);
  }

  first(path: Path): Node | undefined {
    let first: Node | undefined;
    this.each(path, (node) => {
      first = node;
      return true;
    });
    return first;
  }

  spend(steps: number): void {
    this.steps -= steps;
    if (this.steps < 0) refuse('ERR the path takes too many steps for this document');
  }

  spendBytes(count: number): void {
    this.spend(Math.floor(count / BYTES_PER_STEP));
  }

  /** Before a match, or the route to one, is kept. */
  keep(depth = 0): void {
    const before = this.kept;
    this.spend(1 + depth);
    this.kept += 1 + (depth >> 3);
    if (Math.floor(before / KEPT_BETWEEN_CHECKS) === Math.floor(this.kept / KEPT_BETWEEN_CHECKS)) return;
    this.root.heap.ensureScratchRoom(this.kept * KEPT_MATCH_BYTES);
  }

  /** With `1` and `1.0` different, and the order of names of no account. */
  areEqual(a: Node, b: Node): boolean {
    this.spend(1);
    if (a.type !== b.type) return false;
    if (!a.isContainer) return this.order(a, b) === 0;
    if (a.count !== b.count) return false;
    const other = b.members();
    for (const member = a.members(); member.next() && other.next(); ) {
      const isInPlace = a.kind !== Kind.Object || other.isNamed(member.name());
      const counterpart = isInPlace ? other : b.member(member.name());
      if (counterpart === undefined || !this.areEqual(member, counterpart)) return false;
    }
    return true;
  }

  /** Says whether the visitor has ended the search. */
  private walk(segments: Segment[], next: number, node: Node, visit: Visitor): boolean {
    this.spend(1);
    if (next === segments.length) return visit(node) === true;
    if (!node.isContainer) return false;
    const segment = segments[next++];
    const isObject = node.kind === Kind.Object;
    if (segment.kind === 'names') {
      for (let i = 0; isObject && i < segment.names.length; i++) {
        this.spend(1 + (segment.names[i].length >> 3) + (Math.min(node.count, 128) >> 3));
        const member = node.member(segment.names[i]);
        if (member && this.walk(segments, next, member, visit)) return true;
      }
      return false;
    }
    const member = node.members();
    switch (segment.kind) {
      case 'indexes':
        for (let i = 0; !isObject && i < segment.indexes.length; i++) {
          this.spend(2);
          const isThere = member.seek(fromEnd(segment.indexes[i], node.count));
          if (isThere && this.walk(segments, next, member, visit)) return true;
        }
        return false;
      case 'slice': {
        const end = isObject ? 0 : fromEnd(segment.end, node.count);
        for (let at = fromEnd(segment.start, node.count); at < end && member.seek(at); at += segment.step) {
          if (this.walk(segments, next, member, visit)) return true;
        }
        return false;
      }
      case 'descent':
        if (this.walk(segments, next--, node, visit)) return true;
        break;
    }
    while (member.next()) {
      const isWanted = segment.kind !== 'filter' || this.passes(segment.test, member);
      if (isWanted && this.walk(segments, next, member, visit)) return true;
    }
    return false;
  }

  private passes(test: Test, node: Node): boolean {
    this.spend(1);
    switch (test.kind) {
      case 'or':
        return test.tests.some((each) => this.passes(each, node));
      case 'and':
        return test.tests.every((each) => this.passes(each, node));
      case 'exists':
        return this.any(test.operand, node, () => true);
      case 'compare': {
        const { left, operator, right } = test;
        const others = this.constants[right.constant] ?? this.valuesOf(right, node);
        const holds = this.any(left, node, (value) =>
          others.some((other) => this.compare(value, operator, other)),
        );
        return holds !== (operator === '!=');
      }
    }
  }

  private any({ constant, segments }: Operand, node: Node, holds: (value: Node) => boolean): boolean {
    return constant >= 0 ? this.constants[constant].some(holds) : this.walk(segments, 0, node, holds);
  }

  private valuesOf({ literal, segments }: Operand, start: Node): Node[] {
    if (literal !== undefined) return [new Node(start.heap, literal, 0)];
    const values: Node[] = [];
    this.walk(segments, 0, start, (node) => {
      if (values.push(node.detached()) > 1) this.keep();
    });
    return values;
  }

  /** `!=` is taken as `==`: it holds where no pair is equal. */
  private compare(a: Node, operator: Operator, b: Node): boolean {
    this.spend(1);
    if (operator === '=~')
      return a.type === 'string' && b.type === 'string' && this.matches(a.text(), b.text());
    if (operator === '==' || operator === '!=')
      return a.isContainer ? this.areEqual(a, b) : this.order(a, b) === 0;
    const order = this.order(a, b);
    return (operator[0] === '<' ? order < 0 : order > 0) || (operator.length === 2 && order === 0);
  }

  /** NaN if the values have no order. */
  private order(a: Node, b: Node): number {
    if (a.isNumber && b.isNumber) {
      const isExact = a.type === b.type;
      const x = isExact ? a.number : Number(a.number);
      const y = isExact ? b.number : Number(b.number);
      return x < y ? -1 : x > y ? 1 : 0;
    }
    if (a.isContainer || a.type !== b.type) return Number.NaN;
    if (a.type !== 'string') return a.tag - b.tag;
    const x = a.text();
    const y = b.text();
    this.spendBytes(Math.min(x.length, y.length));
    return x.compare(y);
  }

  /** As in Redis, a malformed pattern matches nothing. */
  private matches(text: Slice, pattern: Slice): boolean {
    this.spendBytes(text.length + pattern.length);
    this.patterns ??= new Map();
    const source = pattern.latin1();
    if (!this.patterns.has(source)) {
      if (this.patterns.size === KEPT_PATTERNS) this.patterns.clear();
      this.patterns.set(source, this.compile(pattern));
    }
    return this.patterns.get(source)?.test(text) ?? false;
  }

  private compile(pattern: Slice): Regex | undefined {
    try {
      return new Regex(pattern, { syntax: 'unicode', onWork: (steps) => this.spend(steps) });
    } catch (error) {
      if (error instanceof RegexError) return undefined;
      throw error;
    }
  }
}

/** A negative index counts from the end, and stops at the start. */
export function fromEnd(index: number, count: number): number {
  return index < 0 ? Math.max(0, count + index) : index;
}
