type Node = Record<string, unknown>;

/**
 * Fills the gaps of an outline with functions that load the whole, and put its functions in place of them all.
 * Each gap is the keys that lead to it.
 */
export function deferred<Whole extends object>(outline: Whole, gaps: string[][], load: () => Whole): Whole {
  const at = (root: Whole, path: string[]) => path.reduce((node, key) => node[key] as Node, root as Node);
  const fill = (functionAt: (path: string[]) => unknown) => {
    for (const path of gaps) at(outline, path.slice(0, -1))[path[path.length - 1]] = functionAt(path);
  };
  let whole: Whole | undefined;
  fill((path) => (...args: unknown[]) => {
    if (whole === undefined) {
      const loaded = load();
      fill((each) => at(loaded, each));
      whole = loaded;
    }
    return Reflect.apply(at(whole, path) as unknown as () => unknown, at(whole, path.slice(0, -1)), args);
  });
  return outline;
}
