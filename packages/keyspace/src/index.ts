export {
  type Argument,
  type Call,
  type CallOptions,
  type Clock,
  ConfigError,
  type ConfigValues,
  type Connection,
  createEngine,
  type Engine,
  type EngineOptions,
  type Extension,
  type ExtensionCommand,
  type ExtensionHost,
  type ExtensionSetting,
  type ExtensionType,
  type KeyDescription,
  type Keys,
  type LogLevel,
  type MessageListener,
  type Reply,
  ReplyError,
  type SubscribeOptions,
} from './host';
export type { CallTyping, CommandName, KnownCommand, ReplyTo } from './typing/call';
export type { Commands } from './typing/commands.generated';
export type { ConfigOf } from './typing/config';
export type { EngineSettings, ServerSettings, StorageSettings } from './typing/settings.generated';
export type { IfMore, IfOption, Subcommands } from './typing/variants';
