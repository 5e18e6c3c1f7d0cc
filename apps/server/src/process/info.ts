import { arch, release, totalmem, type } from 'node:os';
import {
  type Core,
  type Feature,
  type InfoFields,
  keepWithinJsHeap,
  sizeFields,
  stopwatch,
} from '@russet/keyspace/host';
import { nodeHeap } from '@russet/keyspace/node';
import { settingText } from '@russet/storage';
import { ConfigFile } from '../config/config-file';

/** Rates are taken over the time since an earlier INFO, which costs nothing while nobody asks. */
class Rates {
  private previous = { time: stopwatch(), commands: 0, input: 0, output: 0 };
  private fields: InfoFields | undefined = undefined;

  constructor(private readonly core: Core) {}

  read(): InfoFields {
    const { commandsProcessed: commands, inputBytes: input, outputBytes: output } = this.core.stats;
    const { previous } = this;
    const time = stopwatch();
    if (this.fields !== undefined && time - previous.time < 100) return this.fields;
    const perSecond = (growth: number) => (Math.max(0, growth) * 1000) / Math.max(100, time - previous.time);
    this.previous = { time, commands, input, output };
    this.fields = {
      instantaneous_ops_per_sec: Math.round(perSecond(commands - previous.commands)),
      instantaneous_input_kbps: (perSecond(input - previous.input) / 1024).toFixed(2),
      instantaneous_output_kbps: (perSecond(output - previous.output) / 1024).toFixed(2),
    };
    return this.fields;
  }
}

export const processInfo: Feature = {
  group: 'server',
  start(core) {
    core.use(Rates);
    keepWithinJsHeap(core, nodeHeap);
  },
  info: {
    server: (core) => ({
      os: `${type()} ${release()} ${arch()}`,
      node_version: process.versions.node,
      process_id: process.pid,
      executable: settingText(process.execPath),
      config_file: settingText(core.peek(ConfigFile)?.path ?? ''),
    }),
    memory(core) {
      const { rss, heapUsed } = process.memoryUsage();
      return {
        ...sizeFields('used_memory_rss', rss),
        ...sizeFields('used_memory_js_heap', heapUsed),
        ...sizeFields('total_system_memory', totalmem()),
        mem_fragmentation_ratio: (rss / core.context.heap.usedBytes).toFixed(2),
      };
    },
    stats: (core) => core.use(Rates).read(),
    cpu() {
      const { user, system } = process.cpuUsage();
      return { used_cpu_sys: (system / 1e6).toFixed(6), used_cpu_user: (user / 1e6).toFixed(6) };
    },
  },
};
