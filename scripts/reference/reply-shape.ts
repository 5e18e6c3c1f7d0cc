// The notation of `CommandSpec.reply`, which CONTRIBUTING.md describes. The engine itself never reads it.

const ATOMS = ['ok', 'status', 'text', 'int', 'null', 'error', 'any', 'subcommand'] as const;
export type Atom = (typeof ATOMS)[number];

export type Shape =
  | { kind: 'atom'; atom: Atom }
  | { kind: 'union'; choices: Shape[] }
  | { kind: 'array'; first: Shape[]; rest?: Shape };

/** With no options, it is met by any argument beyond those that the arity asks for. */
export interface Condition {
  options: string[];
  /** The word that ends options which come straight after the key; `number` stands for any number. */
  before?: string;
}

export interface DeclaredReply {
  /** The first whose condition is met counts. */
  cases: { when: Condition; shape: Shape }[];
  otherwise: Shape;
}

export function parseReply(notation: string): DeclaredReply {
  const parts = notation.split('; ');
  const otherwise = parseShape(parts.pop() as string);
  const cases = parts.map((part) => {
    const [, options, before, shape] =
      /^(?:more|([A-Z][A-Z -]*?)(?: before (\S+))?): (.+)$/.exec(part) ?? refuse(part);
    return { when: { options: options?.split(' ') ?? [], before }, shape: parseShape(shape) };
  });
  return { cases, otherwise };
}

function parseShape(text: string): Shape {
  const tokens = text.match(/\w+|\[\]|\.\.\.|\S/g) ?? [];
  const take = (token: string) => tokens[0] === token && tokens.shift() !== undefined;

  function union(): Shape {
    const choices = [suffixed()];
    while (take('|')) choices.push(suffixed());
    return choices.length === 1 ? choices[0] : { kind: 'union', choices };
  }

  function suffixed(): Shape {
    for (let shape = primary(); ; ) {
      if (take('?')) shape = { kind: 'union', choices: [shape, { kind: 'atom', atom: 'null' }] };
      else if (take('[]')) shape = { kind: 'array', first: [], rest: shape };
      else return shape;
    }
  }

  function primary(): Shape {
    if (take('(')) return closedBy(')', union());
    if (take('[')) return closedBy(']', tuple());
    return { kind: 'atom', atom: ATOMS.find(take) ?? refuse(text) };
  }

  function tuple(): Shape {
    const first: Shape[] = [];
    do {
      if (take('...')) {
        const spread = suffixed();
        if (spread.kind !== 'array' || spread.first.length > 0) refuse(text);
        return { kind: 'array', first, rest: spread.rest };
      }
      first.push(union());
    } while (take(','));
    return { kind: 'array', first };
  }

  const closedBy = (token: string, shape: Shape) => (take(token) ? shape : refuse(text));
  const shape = union();
  return tokens.length === 0 ? shape : refuse(text);
}

function refuse(text: string): never {
  throw new SyntaxError(`'${text}' is not a reply shape`);
}
