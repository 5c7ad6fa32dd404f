// Runs npm, git and the rest as a user would, outside the checkout.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const INSTALL_TIMEOUT_MS = 600_000;

// What an outer npm or git hands down would point the inner ones back at the checkout.
const inherited = /^(npm_(package|lifecycle|config_local_prefix)|GIT_(DIR|INDEX_FILE|WORK_TREE)|PORT$|TSX_)/i;
export const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name))),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

export async function run(cwd, command, ...args) {
  try {
    return (await promisify(execFile)(command, args, { cwd, env, timeout: INSTALL_TIMEOUT_MS })).stdout.trim();
  } catch (error) {
    throw Object.assign(error, { message: error.message + error.stdout });
  }
}
