import { type Attempt, type Client, CommandError, type Core, Flag, Stage } from '@russet/keyspace/host';
import { FrameDecoder } from '@russet/resp';
import { settingText } from '../config/text';

const SAVE_FAILED =
  "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that " +
  'may modify the data set are disabled, because this instance is configured to report errors during writes if RDB ' +
  'snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.';

function appendFailed({ message }: Error): string {
  return `MISCONF Errors writing to the AOF file: ${settingText(message)}`;
}

/** Refuses writes while they could not be kept. */
export class DiskFaults {
  private appendFault: Error | undefined = undefined;
  private hasSaveFailed = false;
  private lateFault: Error | undefined = undefined;

  constructor(private readonly core: Core) {}

  setAppendFault(fault: Error | undefined): void {
    this.appendFault = fault;
    this.update();
  }

  /** For a disk that stores a write after it has taken it. */
  setLateFault(fault: Error | undefined): void {
    this.lateFault = fault;
    this.update();
  }

  get writeFault(): Error | undefined {
    return this.appendFault ?? this.lateFault;
  }

  setSaveFailed(hasFailed: boolean): void {
    this.hasSaveFailed = hasFailed;
    this.update();
  }

  private update(): void {
    const { writeFault, hasSaveFailed } = this;
    const message = writeFault ? appendFailed(writeFault) : SAVE_FAILED;
    // PING, which is among the fast commands, fails too, so that health checks notice.
    const check = ({ command, flags }: Attempt): undefined => {
      if (flags & Flag.Write || command.name === 'ping') throw new CommandError(message);
    };
    this.core.admission.set(
      Stage.Disk,
      writeFault || hasSaveFailed ? check : undefined,
      Flag.Write | Flag.Fast,
    );
  }
}

/** Turns the replies that a client has not been sent into errors, as they would acknowledge unwritten changes. */
export function retractReplies(client: Client, fault: Error): void {
  if (client.reply.overflowed) return;
  const replies = client.reply.take();
  const decoder = new FrameDecoder();
  decoder.write(replies);
  let start = 0;
  for (let frame = decoder.read(); frame !== undefined; frame = decoder.read()) {
    if (frame.type === 'push') client.reply.raw(replies.subarray(start, decoder.offset));
    else client.replyError(`${appendFailed(fault)}. The command has run, but is not on disk yet.`);
    start = decoder.offset;
  }
  client.reply.raw(replies.subarray(start));
}
