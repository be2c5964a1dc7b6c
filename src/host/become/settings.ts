import type { ConnectionKeywords, HostSettings } from '../settings.ts';
import type { BecomeSettings } from './methods.ts';

export interface BecomeRequest {
  readonly keywords: ConnectionKeywords;
  /** Who the transport logs in as, if that is known. */
  readonly login: string | undefined;
  /** From `-K`. */
  readonly password: string | undefined;
}

/** Nothing if the task runs as the login user. */
export function becomeSettings(settings: HostSettings, { keywords, login, password }: BecomeRequest): BecomeSettings | undefined {
  if (!settings.flag({ variables: ['become'], given: keywords.become, general: 'DEFAULT_BECOME' })) return undefined;
  const named = settings.text({ variables: ['become_method'], given: keywords.becomeMethod, general: 'DEFAULT_BECOME_METHOD' }) ?? '';
  const method = named.replace(/^(ansible\.(builtin|legacy)|community\.general)\./, '');
  const own = (name: string, key = name) => [`${method}_become_plugin`, key, `ANSIBLE_${method}_${name}`.toUpperCase()] as const;
  const variables = (name: string): string[] => [`${method}_${name}`, `become_${name}`];

  const user = settings.text({
    variables: variables('user'),
    given: keywords.becomeUser,
    option: own('user'),
    general: 'DEFAULT_BECOME_USER',
  });
  if (user === login && !settings.config.get('BECOME_ALLOW_SAME_USER')) return undefined;
  const [section, key, variable] = own('pass', 'password');
  const flags = settings.text({ variables: variables('flags'), given: keywords.becomeFlags, option: own('flags') });
  return {
    method,
    user: user || 'root',
    password:
      settings.text({
        variables: [...variables('pass'), 'become_password'],
        given: password,
        option: [section, key, 'ANSIBLE_BECOME_PASS', variable],
      }) || undefined,
    exe:
      settings.text({
        variables: variables('exe'),
        given: keywords.becomeExe,
        option: own('exe', 'executable'),
        general: 'DEFAULT_BECOME_EXE',
      }) || undefined,
    flags:
      flags ?? (settings.config.source('DEFAULT_BECOME_FLAGS') === 'default' ? undefined : settings.config.get('DEFAULT_BECOME_FLAGS')),
    prompts:
      method === 'sudo'
        ? undefined
        : settings.list({ variables: [`${method}_prompt_l10n`], option: own('prompt_l10n', 'localized_prompts') }),
    directory: method === 'sudo' ? settings.text({ variables: ['sudo_chdir'], option: own('chdir') }) : undefined,
  };
}
