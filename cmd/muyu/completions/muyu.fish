function __muyu_complete
    set -l typed (commandline -ct)
    muyu __complete (commandline -opc)[2..] ":$typed" | string match -e ''
    or __fish_complete_path "$typed"
end
complete -c muyu -f -a '(__muyu_complete)'
