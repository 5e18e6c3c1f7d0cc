import type { Slice } from '@russet/bytes/internals';
import { MAX_FILTER_BYTES, MAX_FILTER_DEPTH } from '../limits';
import { memberOf } from './attributes';
import { FilterError, Lexer, syntaxError, type Token } from './tokens';
import { isTrue, type Value } from './values';

/** An expression over the members of an element's JSON attributes, such as `.year > 1980 and "drama" in .genres`. */
export class Filter {
  /** In postfix order, so neither parsing nor running it recurses. */
  private readonly program: Token[] = [];
  private readonly stack: Value[] = [];

  /** Throws `FilterError`. */
  constructor(expression: Slice) {
    if (expression.length > MAX_FILTER_BYTES)
      throw new FilterError(`FILTER expression is longer than ${MAX_FILTER_BYTES} bytes`);
    const source = expression.latin1();
    if (!this.compile(new Lexer(source).tokens())) throw syntaxError(source);
  }

  /** False if there are no attributes, or they lack any member that the expression names. */
  accepts(attributes: Slice | undefined): boolean {
    if (attributes === undefined) return false;
    const { stack } = this;
    let top = -1;
    for (const token of this.program) {
      if (token.kind === 'operator') {
        const last = stack[top];
        top -= token.operator.operands - 1;
        stack[top] = Number(token.operator.apply(stack[top], last));
      } else if (token.kind === 'member') {
        const value = token.name.length === 0 ? undefined : memberOf(attributes, token.name);
        if (value === undefined) return false;
        stack[++top] = value;
      } else if (token.kind === 'value') stack[++top] = token.value;
    }
    return isTrue(stack[0]);
  }

  /** Dijkstra's shunting yard. Like Redis, it asks only that each operator finds its operands, wherever they stand. */
  private compile(tokens: readonly Token[]): boolean {
    const { program } = this;
    const waiting: Token[] = [];
    const flush = (precedence: number) => {
      for (let top = waiting.at(-1); top?.kind === 'operator'; top = waiting.at(-1)) {
        if (top.operator.precedence < precedence) return;
        program.push(waiting.pop() as Token);
      }
    };
    let depth = 0;
    for (const token of tokens) {
      if (token.kind === 'operator') {
        flush(token.operator.precedence + Number(token.isRightToLeft));
        waiting.push(token);
      } else if (token.kind === '(') {
        if (++depth > MAX_FILTER_DEPTH)
          throw new FilterError(`FILTER expression is nested more than ${MAX_FILTER_DEPTH} deep`);
        waiting.push(token);
      } else if (token.kind === ')') {
        if (--depth < 0) return false;
        flush(0);
        waiting.pop();
      } else program.push(token);
    }
    flush(0);
    let operands = 0;
    for (const token of program) {
      if (token.kind === 'operator') operands -= token.operator.operands;
      if (operands++ < 0) return false;
    }
    return depth === 0 && operands === 1;
  }
}
