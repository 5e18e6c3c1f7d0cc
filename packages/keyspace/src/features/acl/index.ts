import type { Feature } from '../../catalog/catalog';
import { setting, TEXT } from '../../config/setting';
import { acl } from './commands';
import { AclLog, aclLogMaxLength } from './log';
import { aclPubsubDefault, type Refusal, Users } from './users';

export const requirePass = setting({
  name: 'requirepass',
  type: TEXT,
  default: '',
  secret: true,
  irreversible: true,
  summary: "The default user's password.",
  apply: (core, password) =>
    core.use(Users).update('default', password === '' ? ['nopass'] : ['resetpass', `>${password}`]),
});

function logRefusal(refusal: Refusal): void {
  refusal.client.core.use(AclLog).add(refusal);
}

export const accessControl: Feature = {
  group: 'server',
  commands: [acl],
  settings: [requirePass, aclPubsubDefault, aclLogMaxLength],
  start: (core) => core.hooks.accessDenied.listen(logRefusal),
  info: {
    stats(core) {
      const { auth, command, key, channel, 'tls-cert': certificate } = core.use(AclLog).counts;
      return {
        acl_access_denied_auth: auth,
        acl_access_denied_cmd: command,
        acl_access_denied_key: key,
        acl_access_denied_channel: channel,
        acl_access_denied_tls_cert: certificate,
      };
    },
  },
};
