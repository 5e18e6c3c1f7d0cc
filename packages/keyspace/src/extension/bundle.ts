import { Catalog, type Feature } from '../catalog/catalog';
import { kindOf } from '../kind-of';
import { featureOf } from './feature';
import type { Extension } from './interface';

/** The first Redis that came with modules. */
const BUNDLED_SINCE = '8.0.0';

/** An extension that a host has by default. */
interface Bundled extends Extension {
  /** It and the others. */
  bundle: readonly Bundled[];
}

/** Gives a function that adds these to the `extensions` of a host's options. What is not options is left to be refused. */
export function bundling(extensions: readonly Extension[]): <Options>(options?: Options) => Options {
  const bundle: Bundled[] = [];
  for (const extension of extensions) bundle.push({ ...extension, bundle });
  return <Options>(options = {} as Options) => {
    if (kindOf(options) !== 'Object') return options;
    const { extensions: own = [] } = options as { extensions?: Extension[] };
    // The user's own JSON commands, say, take the place of ours.
    const taken = new Set(own.flatMap(namesOf));
    const kept = bundle.filter((each) => taken.size === 0 || !namesOf(each).some((name) => taken.has(name)));
    return { ...options, extensions: own.length === 0 ? bundle : [...kept, ...own] };
  };
}

function namesOf({ commands = [], types = [], settings = [] }: Extension): string[] {
  return [commands, types, settings].flatMap((list, kind) =>
    list.map(({ name }) => `${kind} ${name}`.toLowerCase()),
  );
}

/** Gives a host's catalog, which engines share unless they have extensions of the user's. */
export function catalogSource(features: readonly Feature[]): (extensions?: readonly Extension[]) => Catalog {
  const shared = new Map<unknown, Catalog>();
  return (extensions = []) => {
    const bundle = (extensions[0] as Bundled | undefined)?.bundle;
    const isShared = extensions.length === 0 || extensions === bundle;
    const catalog =
      (isShared ? shared.get(bundle) : undefined) ??
      new Catalog([
        ...features,
        ...extensions.map((each) => featureOf(each, 'bundle' in each ? BUNDLED_SINCE : undefined)),
      ]);
    if (isShared) shared.set(bundle, catalog);
    return catalog;
  };
}
