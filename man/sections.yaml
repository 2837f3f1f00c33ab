# The hand-kept end of the reference. After an edit, run `python tools/reference.py`.
Git config:
  ranex.branch: The branch whose policy is in force. `install` sets it. Without it, the remote's default branch, else `main`, else `master`.
  ranex.key: The SSH key that signs. `--key` and `RANEX_KEY` outrank it. Without it, git's SSH `user.signingkey`, else the key that `init` made.
  ranex.run: If true, the hooks run missing checks. `install --run` sets it.
  ranex.hooks: Marks this repository as gated, for hooks that several repositories share.
  ranex.recover: The blob id of one policy, which the enforcing repository then admits without an owner's signature. It is for a lost owner key or an invalid policy, and `audit` shows its use.
  ranex.judge: The judge program that `merge` asks, and that `review` asks with `--json` or without a terminal.
  ranex.judgeKey: The key that signs that command's judgments.
  ranex.judgeEnv: The variables passed to a judge program, separated by commas or spaces.
  ranex.judgeTimeout: The seconds that a judge program gets. The default is 1800.
  ranex.forge: The default for `status --forge`.
  ranex.apiUrl: The default for `status --api-url`.
  ranex.repo: The default for `status --repo`.
  ranex.forgeTimeout: The seconds for one call to a forge, with its retries. The default is 150, and 10 for `doctor`.
  ranex.plainHttp: If true, a token may go to a forge over unencrypted HTTP.
  remote.NAME.ranex: If true, a push shares records with this remote, as it does with `origin`. If false, pushes to it are not gated and share nothing.
Environment:
  RANEX_KEY: The SSH key that signs, unless `--key` names one.
  RANEX_JUDGE_KEY: The key that signs a judge program's answer. It outranks `ranex.judgeKey`.
  RANEX_CONTEXT: The default for `--context`.
  RANEX_TOKEN: The forge's token. Without it, `GITHUB_TOKEN`, `GH_TOKEN`, `GITLAB_TOKEN`, `GITEA_TOKEN` or `FORGEJO_TOKEN` is used, for an API that is known or that you named.
  RANEX_CHECKOUT: Set for a check, to the path of its private checkout.
  RANEX_DEBUG: If set, an error also prints its traceback.
  NO_COLOR: If set, output has no colour. It has none in a pipe either.
  XDG_CONFIG_HOME: Keys that `init` makes are in `git-ranex` under this folder. The default is `~/.config`.
  XDG_CACHE_HOME: Private checkouts are in `git-ranex` under this folder. The default is `~/.cache`.
Exit status:
  "0": PASS, or a command that gives no verdict did its job.
  "1": FAIL. Repair the change. Other commands that use 1 say so above.
  "2": "No verdict: bad usage, a bad policy, a broken repository or an interruption. A hook blocks on this too."
  "3": NOT_PROVEN. Gather the missing evidence.
