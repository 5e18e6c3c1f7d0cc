type Runtime = { process?: { getBuiltinModule?(name: string): unknown } };

/** One of Node's modules, or nothing in a browser. A test runner's sandbox hides globals, but not these. */
export function builtinModule<Module>(name: `node:${string}`): Module | undefined {
  return (globalThis as Runtime).process?.getBuiltinModule?.(name) as Module | undefined;
}

/** Jest's jsdom has neither. */
function textClass<Name extends 'TextEncoder' | 'TextDecoder'>(name: Name): (typeof globalThis)[Name] {
  return globalThis[name] ?? builtinModule<typeof globalThis>('node:util')?.[name];
}

export const utf8Encoder: TextEncoder = new (textClass('TextEncoder'))();
export const utf8Decoder: TextDecoder = new (textClass('TextDecoder'))('utf-8', { ignoreBOM: true });

/** Drops a BOM, and throws a `TypeError` at bytes that are not UTF-8. */
export function decodeValidUtf8(bytes: Uint8Array): string {
  return new (textClass('TextDecoder'))('utf-8', { fatal: true }).decode(bytes);
}
