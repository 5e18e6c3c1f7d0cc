import Module, { createRequire } from 'node:module';
import { RealRedis } from './real';
import { redirect } from './redirect';

type RedisClass = typeof RealRedis;

const REDIS_FILE = /[\\/]ioredis[\\/]built[\\/]Redis\.js$/;

/** The real one would look its hosts up, and then wait for a map of slots that no engine has. */
function refuseClusters({ Cluster: { prototype } }: RedisClass, applies: () => boolean): void {
  const { connect } = prototype;
  prototype.connect = function () {
    if (applies())
      throw new Error(
        "russet/ioredis cannot take over this Cluster: make it with the Cluster of 'russet/ioredis'",
      );
    return connect.call(this);
  };
}

/** Redirects the real ioredis itself, with the copies that packages such as BullMQ 5 bring, now or later. */
export function redirectEveryCopy(applies: () => boolean): void {
  const done = new Set<RedisClass>();
  const take = (Redis: RedisClass | undefined) => {
    if (Redis === undefined || done.has(Redis)) return;
    done.add(Redis);
    redirect(Redis, applies);
    refuseClusters(Redis, applies);
  };
  const visit = (file: NodeJS.Module | undefined) =>
    REDIS_FILE.test(file?.filename ?? '') && take(file?.exports.default);

  take(RealRedis);
  Object.values(createRequire(process.execPath).cache).forEach(visit);
  const loader = Module.prototype as NodeJS.Module & { load(path: string): void };
  const { load } = loader;
  loader.load = function (path) {
    load.call(this, path);
    visit(this);
  };
}

interface VitestMocker {
  getMockerRegistry?(): { keys(): Iterable<string> };
}

/** vitest's mocks stop at node_modules, so BullMQ would reach a real server from a test that has mocked ioredis. */
export function extendVitestMock(): void {
  const mocker = () => (globalThis as { __vitest_mocker__?: VitestMocker }).__vitest_mocker__;
  if (mocker() === undefined) return;
  redirectEveryCopy(() =>
    [...(mocker()?.getMockerRegistry?.().keys() ?? [])].some((path) =>
      path.endsWith('/ioredis/built/index.js'),
    ),
  );
}
