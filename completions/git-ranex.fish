# Completion of `git-ranex` and `git ranex` for fish.

function __git_ranex_offer
    set -l words (commandline -opc)
    set -e words[1..(test $words[1] = git; and contains -i ranex $words; or echo 1)]
    set -l typed (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' $typed)
    set -l found (git-ranex complete -- $words "$typed" 2>/dev/null)
    if test $status = 3
        set found (__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$typed"))
    end
    string join \n -- "$option"$found
end

complete -c git-ranex -f -k -a '(__git_ranex_offer)'
# Fish's completion of git means to hand over to the line above, but in 3.6 it does not.
complete -c git -n '__fish_git_using_command ranex' -f -k -a '(__git_ranex_offer)'
