/** One argument of a command, in the terms of COMMAND DOCS. */
export interface ArgumentDoc {
  name: string;
  type: 'key' | 'string' | 'pure-token' | 'oneof' | 'block';
  token?: string;
  flags: ('optional' | 'multiple' | 'multiple_token')[];
  arguments?: ArgumentDoc[];
}

const CLOSERS: Record<string, string> = { '[': ']', '<': '>' };
const KEY_NAMES = /^(.*key\d?|source|destination|src|dst)$/;

/** Reads a `CommandSpec.syntax`: `[optional]`, `<a | choice>`, `x [x ...]` for repeats, and TOKENS in upper case. */
export function parseSyntax(syntax: string): ArgumentDoc[] {
  const words = syntax.match(/[[\]<>|]|[^\s[\]<>|]+/g) ?? [];
  const whole = parseChoices(words);
  return whole.length > 1 ? [combine(whole)] : whole[0];
}

/** Consumes words up to a closing bracket, and returns the sequences between the bars. */
function parseChoices(words: string[], closer?: string): ArgumentDoc[][] {
  const choices: ArgumentDoc[][] = [[]];
  for (let word = words.shift(); word !== undefined && word !== closer; word = words.shift()) {
    const sequence = choices[choices.length - 1];
    if (word === '|') choices.push([]);
    else if (word in CLOSERS) addGroup(sequence, parseChoices(words, CLOSERS[word]), word === '[');
    else addWord(sequence, word);
  }
  return choices;
}

function addWord(sequence: ArgumentDoc[], word: string): void {
  const previous = sequence.at(-1);
  const type = KEY_NAMES.test(word) ? 'key' : 'string';
  if (word !== '...' && word === word.toUpperCase()) {
    sequence.push({ name: word.toLowerCase(), type: 'pure-token', token: word, flags: [] });
  } else if (word !== '...' && previous?.type === 'pure-token' && previous.flags.length === 0) {
    Object.assign(previous, { name: word, type });
  } else {
    sequence.push({ name: word, type, flags: [] });
  }
}

function addGroup(sequence: ArgumentDoc[], choices: ArgumentDoc[][], isOptional: boolean): void {
  const last = choices[choices.length - 1];
  if (last.at(-1)?.name !== '...') {
    const group = combine(choices);
    if (isOptional) group.flags.unshift('optional');
    sequence.push(group);
    return;
  }
  // The group says again what came just before it.
  const count = choices.length > 1 ? 1 : Math.max(1, last.length - 1);
  if (sequence.length === 0) return;
  const repeated = combine([sequence.splice(-count)]);
  repeated.flags.push('multiple');
  if (repeated.token !== undefined && last[0].token === repeated.token) repeated.flags.push('multiple_token');
  sequence.push(repeated);
}

function combine(choices: ArgumentDoc[][]): ArgumentDoc {
  const parts = choices.length > 1 ? choices.map((choice) => combine([choice])) : choices[0];
  if (parts.length === 1) return parts[0];
  const name = parts.map((part) => part.name).join('-');
  return { name, type: choices.length > 1 ? 'oneof' : 'block', flags: [], arguments: parts };
}
