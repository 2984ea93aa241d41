import { searchable } from '../../model/privacy/known-secrets.ts';
import type { HttpError } from '../net/refusal.ts';
import type { Target } from '../net/target.ts';
import { whileLocked } from './lock.ts';
import { type Login, LoginFiles, saveLogin, secretsOfLogin } from './logins.ts';
import { SignInRequired } from './sign-in-required.ts';

const MARGIN_MS = 30_000;
// RFC 6749's characters for a scope, less the backtick that ends a command shown in a message.
const SCOPE = /\bscope=(?:"([ !#-[\]-_a-~]+)"|([\w:./-]+))/;

function isExpiring({ tokens: { expires_in }, obtained }: Login): boolean {
  const lifetime = (expires_in || Number.POSITIVE_INFINITY) * 1000;
  return Date.now() > obtained + lifetime - Math.min(MARGIN_MS, lifetime / 10);
}

/** An entry's stored login, as any number of wrappers share it. It never starts a sign-in. */
export class Credentials {
  refreshing?: Promise<Login | undefined>;
  private readonly files: LoginFiles;
  private lastToken?: string;

  constructor(
    private readonly target: Target,
    private readonly store: string,
  ) {
    this.files = new LoginFiles(store, target);
  }

  /** Read for each request, so that a new sign-in takes effect without a restart. */
  async current(): Promise<Login | undefined> {
    const login = this.read();
    return login?.tokens.refresh_token && isExpiring(login) ? ((await this.replace(login)) ?? login) : login;
  }

  /** The login that follows `stale`, or undefined if only a sign-in can give one. */
  replace(stale: Login): Promise<Login | undefined> {
    const file = this.files.inUse;
    this.refreshing ??= whileLocked(file, () => this.refresh(file, stale)).finally(() => {
      this.refreshing = undefined;
    });
    return this.refreshing;
  }

  /** What to tell the user, if signing in would mend this refusal. */
  signInFor({ status, challenge = '' }: HttpError, login: Login | undefined): SignInRequired | undefined {
    if (status === 401) return new SignInRequired(this.target, this.store);
    if (!challenge.includes('insufficient_scope')) return undefined;
    const [, quoted, bare] = SCOPE.exec(challenge) ?? [];
    // A new login replaces the old one, so it must ask for the earlier scopes as well.
    const wanted = [login?.scope, login?.tokens.scope, quoted ?? bare].join(' ');
    const scopes = new Set(wanted.split(' ').filter(Boolean));
    return new SignInRequired(this.target, this.store, [...scopes].join(' '));
  }

  private read(file?: string): Login | undefined {
    const login = this.files.read(file);
    if (login && login.tokens.access_token !== this.lastToken) {
      this.lastToken = login.tokens.access_token;
      this.target.secrets.push(...searchable(secretsOfLogin(login)));
    }
    return login;
  }

  private async refresh(file: string, stale: Login): Promise<Login | undefined> {
    const login = this.read(file);
    // Another wrapper has done it while this one waited for the lock.
    if (login?.obtained !== stale.obtained) return login;
    if (!login.tokens.refresh_token) return undefined;
    const tokens = await (await import('./refresh.ts')).refreshTokens(this.target, login);
    // An expired login stays on file, or calls would quietly go on without one where the server allows that.
    const over = { tokens: { ...login.tokens, refresh_token: undefined } };
    saveLogin(file, { ...login, ...(tokens ? { tokens, obtained: Date.now() } : over) });
    return tokens && this.read(file);
  }
}
