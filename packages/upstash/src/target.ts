import { Slice } from '@russet/bytes';

/** What a request's URL says. Each word may be any bytes, which `URLSearchParams` would not keep. */
export interface Target {
  path: Slice[];
  /** From the query: `?EX=10&NX` is `EX 10 NX`. */
  options: Slice[];
  token: string | undefined;
}

export function targetOf(url: string): Target {
  const { pathname, search } = new URL(url);
  const path = pathname === '/' ? [] : pathname.slice(1).split('/');
  const target: Target = { path: path.map(decoded), options: [], token: undefined };
  for (const parameter of search.slice(1).split('&')) {
    const [name, ...value] = parameter.split('=');
    const words = value.length === 0 ? [name] : [name, value.join('=')];
    if (name === '_token') target.token = decoded(value.join('=')).latin1();
    else if (parameter !== '')
      target.options.push(...words.map((word) => decoded(word.replaceAll('+', ' '))));
  }
  return target;
}

function decoded(word: string): Slice {
  return Slice.fromLatin1(
    word.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
  );
}
