# Completion of `git-ranex` for fish, whose completion of git also uses it for `git ranex`.

function __git_ranex_offer
    set -l typed (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' $typed)
    set -l found (git-ranex complete -- (commandline -opc)[2..] "$typed" 2>/dev/null)
    if test $status = 3
        set found (__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$typed"))
    end
    string join \n -- "$option"$found
end

complete -c git-ranex -f -k -a '(__git_ranex_offer)'
