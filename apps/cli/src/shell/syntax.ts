/** One argument of a command, as COMMAND DOCS describes it. */
export interface Argument {
  name: string;
  /** `oneof`, `block`, `pure-token`, or the type of a value. */
  type: string;
  /** The keyword that comes first. */
  token?: string;
  optional?: boolean;
  multiple?: boolean;
  /** Whether the keyword is repeated along with the value. */
  multipleToken?: boolean;
  children: Argument[];
}

/** Such as `key value [NX|XX]`. */
export function formatSyntax(args: Argument[]): string {
  return args.map(formatArgument).join(' ');
}

function formatArgument(argument: Argument): string {
  const { name, type, token, optional, multiple, multipleToken, children } = argument;
  let value = type === 'pure-token' ? '' : name;
  if (type === 'oneof') value = children.map(formatArgument).join('|');
  if (type === 'block') value = formatSyntax(children);
  const once = [token, value].filter(Boolean).join(' ');
  if (multiple && optional && !token) return `[${once} ...]`;
  const all = multiple ? `${once} [${multipleToken ? once : value} ...]` : once;
  return optional ? `[${all}]` : all;
}

/** The arguments that can still follow `words`. None, if the words do not fit. */
export function remainingArguments(args: Argument[], words: string[]): Argument[] {
  return words.reduce(afterWord, args);
}

/** The keywords that can come next. */
export function nextKeywords(args: Argument[]): string[] {
  return reachable(args).flatMap(({ token, type, children }) => {
    if (token) return [token];
    return type === 'oneof' ? children.flatMap((child) => nextKeywords([child])) : nextKeywords(children);
  });
}

/** The optional arguments at the front, and the first required one. */
function reachable(args: Argument[]): Argument[] {
  const required = args.findIndex((argument) => !argument.optional);
  return required < 0 ? args : args.slice(0, required + 1);
}

function takesValue({ token, type, children }: Argument): boolean {
  if (token) return false;
  if (type === 'oneof') return children.some(takesValue);
  return type !== 'block' || reachable(children).some(takesValue);
}

/** A keyword wins over a value. */
function matching(candidates: Argument[], word: string): Argument | undefined {
  const keyword = word.toUpperCase();
  return (
    candidates.find((argument) => nextKeywords([argument]).includes(keyword)) ?? candidates.find(takesValue)
  );
}

function afterWord(args: Argument[], word: string): Argument[] {
  const match = matching(reachable(args), word);
  if (!match) return [];
  const at = args.indexOf(match);
  // Options may come in any order, so those before an optional argument stay on offer.
  const passed = match.optional ? args.slice(0, at).filter((argument) => !takesValue(argument)) : [];
  const again = match.multiple
    ? [{ ...match, optional: true, token: match.multipleToken ? match.token : undefined }]
    : [];
  return [...restOf(match, word), ...again, ...passed, ...args.slice(at + 1)];
}

/** What is left of one occurrence of an argument after its first word. */
function restOf({ name, type, token, children }: Argument, word: string): Argument[] {
  if (token) return type === 'pure-token' ? [] : [{ name, type, children }];
  if (type === 'block') return afterWord(children, word);
  const branch = type === 'oneof' ? matching(children, word) : undefined;
  return branch ? afterWord([branch], word) : [];
}
