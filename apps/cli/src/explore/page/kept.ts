// What outlasts a reload. A browser may refuse a page its storage, which then works without.
import { Slice } from '@russet/bytes';
import type { Workspace } from './workspace';

const THEME = 'russet-theme';
/** Pages opened from a disk can share a storage, and so can two runs of `russet explore` on one port. */
const PLAYGROUND = `russet-playground ${location.pathname}`;
/** No browser keeps more than a few megabytes, so a far larger engine is not even tried. */
const MOST_KEPT_BYTES = 64 * 2 ** 20;

function attempt<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export function restoreTheme(): void {
  document.documentElement.style.colorScheme = attempt(() => localStorage.getItem(THEME)) ?? '';
}

export function toggleTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
  attempt(() => localStorage.setItem(THEME, style.colorScheme));
}

/** Says whether all of it has been stored. */
function store({ engine, database, bench }: Workspace): boolean {
  const isStored = attempt(() => {
    sessionStorage.removeItem(PLAYGROUND);
    if (engine.core.context.heap.usedBytes > MOST_KEPT_BYTES) return false;
    const rdb = Slice.from(engine.snapshot()).latin1();
    // Not JSON, which spells some bytes with six characters.
    sessionStorage.setItem(PLAYGROUND, `${JSON.stringify([database, bench.key?.latin1()])}\n${rdb}`);
    return true;
  });
  return isStored || engine.core.changes === 0;
}

/**
 * Brings back the playground that this tab had, and stores it whenever the page may be about to go. If it does not
 * fit, the browser asks before leaving. Throws if what was stored does not load.
 */
export function keepPlayground(playground: Workspace): void {
  addEventListener('beforeunload', (event) => store(playground) || event.preventDefault());
  document.addEventListener('visibilitychange', () => document.hidden && store(playground));
  const stored = attempt(() => sessionStorage.getItem(PLAYGROUND));
  if (!stored) return;
  const end = stored.indexOf('\n');
  const [database, key]: [number, string | null] = JSON.parse(stored.slice(0, end));
  playground.engine.restore(Slice.fromLatin1(stored.slice(end + 1)).view());
  playground.database = database;
  playground.bench.look(key === null ? undefined : Slice.fromLatin1(key));
}
