import { areEqual, isIn, isTrue, numberOf, type Value } from './values';

export interface Operator {
  precedence: number;
  /** `not` takes one operand, which it gets as `b`. */
  operands: 1 | 2;
  apply(a: Value, b: Value): number | boolean;
}

const binary = (precedence: number, apply: Operator['apply']): Operator => ({
  precedence,
  operands: 2,
  apply,
});
const numeric = (precedence: number, apply: (a: number, b: number) => number | boolean) =>
  binary(precedence, (a, b) => apply(numberOf(a), numberOf(b)));

/** As C's `pow`, for which 1 to any power, and -1 to an infinite one, are 1. */
function power(base: number, exponent: number): number {
  return base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY)
    ? 1
    : base ** exponent;
}

/** Undefined for a word that is no operator. */
export function operatorFor(word: string): Operator | undefined {
  switch (word) {
    case '!':
    case 'not':
      return { precedence: 6, operands: 1, apply: (_, b) => !isTrue(b) };
    case '**':
      return numeric(5, power);
    case '*':
      return numeric(4, (a, b) => a * b);
    case '/':
      return numeric(4, (a, b) => a / b);
    case '%':
      return numeric(4, (a, b) => a % b);
    case '+':
      return numeric(3, (a, b) => a + b);
    case '-':
      return numeric(3, (a, b) => a - b);
    case '<':
      return numeric(2, (a, b) => a < b);
    case '<=':
      return numeric(2, (a, b) => a <= b);
    case '>':
      return numeric(2, (a, b) => a > b);
    case '>=':
      return numeric(2, (a, b) => a >= b);
    case '==':
      return binary(2, areEqual);
    case '!=':
      return binary(2, (a, b) => !areEqual(a, b));
    case 'in':
      return binary(2, isIn);
    case '&&':
    case 'and':
      return binary(1, (a, b) => isTrue(a) && isTrue(b));
    case '||':
    case 'or':
      return binary(0, (a, b) => isTrue(a) || isTrue(b));
    default:
      return undefined;
  }
}
