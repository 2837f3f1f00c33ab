#!/bin/sh
# Writes a bundle that holds every kind of record, with the git-ranex that is on PATH.
# Usage: sh tests/formats/make.sh "$PWD/tests/formats/VERSION.bundle". A released one never changes.
set -eu
bundle=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch"
unset XDG_CONFIG_HOME XDG_CACHE_HOME RANEX_KEY
cd "$scratch"
git config --global user.name Author
git config --global user.email author@example.com
ssh-keygen -q -t ed25519 -N '' -C '' -f owner
ssh-keygen -q -t ecdsa -N '' -C '' -f judge
ssh-keygen -q -t rsa -b 2048 -N '' -C '' -f author
git init -q --bare -b main remote.git
git init -q -b main work
cd work
git remote add origin ../remote.git
git config ranex.key "$scratch/author"
git ranex install

save() { git add -A && git commit -qm "$1"; }
land() { git ranex submit "$@" && git ranex approve --key ../judge && git push -u origin main; }
results() { { echo "1..$#"; printf 'ok - %s\n' "$@"; } >src/results.tap; }

mkdir .ranex src
cat >.ranex/policy.yaml <<END
version: 1
principals:
  owner: {keys: ["$(cat ../owner.pub)"]}
  judge: {keys: ["$(cat ../judge.pub)"]}
  author: {keys: ["$(cat ../author.pub)"], emails: [author@example.com]}
roles: {owners: [owner]}
claims:
  lint: {run: 'test "\$FLAKE" != yes', env: [FLAKE], history: true}
  tests:
    run: cp src/results.tap report.tap
    report: {tap: report.tap}
    inputs: [src]
    allow_skips: {"*windows*": Windows only}
gates:
  main:
    refs: [refs/heads/main]
    require: [lint, tests]
    review: {by: [judge], binds: change}
    protect: {NOTICE: [owners]}
END
results one two three
save "Add the gate"
land

results one three 'four # SKIP'
save "Lose a test, and skip one"
FLAKE=yes git ranex run || git push || true
git ranex excuse lint --reason "A flake" --key ../owner
git ranex excuse tests --reason "Both were reviewed" --key ../owner
land

echo 'title: Add a notice
scope: [NOTICE, src]
criteria: {present: There is a notice.}' >../intent.yaml
results one three four
echo Notice >NOTICE
save "Add a notice"
git ranex intent accept ../intent.yaml --key ../judge
git ranex submit --intent ../intent.yaml --key ../owner
git ranex reject -m "Not yet" --key ../judge
echo '{checked: [NOTICE, src], criteria: [{id: present, result: PASS, evidence: ["NOTICE:1"]}]}' |
	git ranex review --from - --key ../judge
git push

git commit -q --amend -m "Add the notice"
git ranex excuse history --reason "A reword" --key ../owner
sed 's/"\*windows\*"/"*macos*"/' .ranex/policy.yaml >../policy && git reset -q --hard origin/main
cp ../policy .ranex/policy.yaml
save "Amend the policy"
land --key ../owner

git ranex audit
git -C ../remote.git bundle create "$bundle" HEAD main refs/notes/ranex/evidence refs/notes/ranex/verdicts
