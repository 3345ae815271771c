import { RetryableError, PermanentError } from '../../domain/errors.js';
import { SignInError } from '../../ports/sign-in.js';

/** Git has no error codes, so these are its own and curl's fixed phrases, in the C locale. */
const STATUS = /The requested URL returned error: (\d{3})/;
const TOKEN_REFUSED = /^fatal: (Authentication failed|could not read (Username|Password))/m;
const PROXY_REFUSED = /from proxy after CONNECT|CONNECT tunnel failed|Could not resolve proxy|SOCKS/;
const UNTRUSTED = /certificate|CAfile/i;
const NO_REPOSITORY =
  /^fatal: (repository +not found|.*does not appear to be a git repo|detected dubious|.*not valid)/m;

/** Turns the output of a failed fetch or push into an error of the right kind, with the cure. */
export function remoteFailure(repository: string, stderr: string): RetryableError | PermanentError {
  const message = `git could not reach ${repository}: ${stderr}`;
  // Quoted URLs are dropped before matching, since a repository's name may look like an error.
  const text = stderr.replace(/'[^'\n]*'/g, '').replace(/^remote: .*/gm, '');
  const status = Number(STATUS.exec(text)?.[1]);
  if (/^remote: .*rate limit/im.test(stderr)) return new RetryableError(message);
  if (status === 401 || TOKEN_REFUSED.test(text))
    return new SignInError('tokenRefused', `${message}\nThe token is wrong or has expired.`);
  if (status === 407 || PROXY_REFUSED.test(text))
    return new RetryableError(`${message}\nCheck HTTPS_PROXY, HTTP_PROXY and NO_PROXY.`);
  if (UNTRUSTED.test(text))
    return new PermanentError(
      `${message}\nName the authority that signed the server’s certificate in NODE_EXTRA_CA_CERTS.`,
    );
  const isPermanent = (status >= 400 && status < 500 && status !== 408 && status !== 429) || NO_REPOSITORY.test(text);
  if (!isPermanent) return new RetryableError(message);
  return new PermanentError(
    `${message}\nCheck the repository’s address, and that the token may read and write its contents.`,
  );
}

/** The error for a local git failure. Only a full disk is worth a retry. */
export function localFailure(message: string): RetryableError | PermanentError {
  const isDiskFull = /: (No space left on device|Disk quota exceeded)|Out of diskspace/.test(message);
  return isDiskFull ? new RetryableError(message) : new PermanentError(message);
}
