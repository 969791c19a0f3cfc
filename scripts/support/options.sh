# Reads the command line of `jbtl run` and `jbtl java`.

declare -A job=() # the options of the whole job
variables=() parameters=()

usage() {
  printf "jbtl: %s\nSee 'jbtl help %s'.\n" "$1" "$command" >&2
  exit 2
}

# Reads one program into ranks, directory, dialect, options, user_path, module_path and target,
# and leaves the words of any further programs in rest.
parse() {
  ranks='' directory='' dialect='' options=() user_path=${CLASSPATH:-.} module_path='' target=() rest=()
  local option
  while (($#)); do
    option=$1
    # mpirun takes its options with one dash or two, and their values after = too.
    if [[ $option =~ ^--?(np|wdir|wd|host|hosts|hostfile|machinefile|bind-to|map-by|timeout|output-filename|debug|trace|dialect)(=(.*))?$ ]]; then
      option=--${BASH_REMATCH[1]}
      [[ -z ${BASH_REMATCH[2]} ]] || set -- "$option" "${BASH_REMATCH[3]}" "${@:2}"
      (($# > 1)) || usage "$1 needs a value"
    elif [[ $option =~ ^-(mca|keep-going|oversubscribe|allow-run-as-root|tag-output)$ ]]; then
      option=-$option
    fi
    case $option in
      -n | -x | -H | -cp | -classpath | --class-path | -p | --module-path | -jar | -m | --module | \
        --add-modules | --add-opens | --add-exports | --add-reads | --patch-module | --source | \
        --enable-native-access | --limit-modules | --upgrade-module-path)
        (($# > 1)) || usage "$1 needs a value"
        ;;&
      -n | --np | -x | -H | --wd | --wdir | --host* | --machinefile | --bind-to | --map-by | --timeout | \
        --output-filename | --debug | --keep-going | --oversubscribe | --allow-run-as-root | --tag-output)
        [[ $command == run ]] || usage "$1 is an option of 'jbtl run'; 'jbtl java' starts one rank"
        ;;&
      -n | --np) ranks=$2 && shift ;;
      --keep-going | --tag-output) job[${option#--}]=true ;;
      --oversubscribe | --allow-run-as-root) ;; # always allowed
      --bind-to | --map-by | --timeout | --output-filename | --debug) job[${option#--}]=$2 && shift ;;
      -H | --host | --hosts) job[host]=$2 && shift ;;
      --hostfile | --machinefile) job[hostfile]=$2 && shift ;;
      --trace) job[trace]=$(realpath -m -- "$2") && shift ;;
      --wd | --wdir) directory=$2 && shift ;;
      --dialect) dialect=${2,,} && shift ;;
      -x) add_variable "$2" && shift ;;
      --mca)
        (($# > 2)) && [[ $2 =~ ^[A-Za-z0-9_-]+$ ]] || usage "--mca takes two words: NAME VALUE"
        parameters+=("-Djbtl.cli.mca.${2,,}=$3")
        shift 2
        ;;
      -cp | -classpath | --class-path) user_path=$2 && shift ;;
      --class-path=*) user_path=${1#*=} ;;
      -p | --module-path) module_path=$2 && shift ;;
      --module-path=*) module_path=${1#*=} ;;
      --add-modules | --add-opens | --add-exports | --add-reads | --patch-module | --source | \
        --enable-native-access | --limit-modules | --upgrade-module-path)
        options+=("$1=$2")
        shift
        ;;
      -h | -help | --help) tool help "$command" ;;
      -jar) user_path=$2 target=(org.jbtl.cli.run.JarMain "${@:2}") && break ;;
      -m | --module) target=("--module=$2" "${@:3}") && break ;;
      --module=*) target=("$@") && break ;;
      java | */bin/java) ;;
      -[DX]* | -ea | -da | -[ed]a:* | -[ed]sa | -enable*assertions* | -disable*assertions* | -verbose* | \
        -agent*:* | -javaagent:* | -server | -client | -showversion | @* | --add-*=* | --patch-module=* | \
        --source=* | --enable-native-access=* | --limit-modules=* | --upgrade-module-path=* | --enable-preview | \
        --illegal-*access=* | --sun-misc-*=* | --finalization=* | --show-version | --show-module-resolution)
        options+=("$1")
        ;;
      -*) tool_class org.jbtl.cli.UnknownOption "$command" "$1" ;;
      *) target=("$@") && break ;;
    esac
    shift
  done
  [[ $command != run ]] || split_target
  check_program
}

add_variable() {
  [[ $1 =~ ^[A-Za-z_][A-Za-z0-9_]*(=|$) ]] || usage "-x takes NAME or NAME=VALUE, not '$1'"
  [[ $1 == *=* || -v $1 ]] || usage "-x names $1, which is not set"
  if [[ $1 == *=* ]]; then variables+=("$1"); else variables+=("$1=${!1}"); fi
}

# A colon before an option ends one program's arguments.
split_target() {
  local i
  for ((i = 1; i < ${#target[@]}; i++)); do
    if [[ ${target[i]} == : && ${target[i + 1]:-} == -* ]]; then
      rest=("${target[@]:i+1}") target=("${target[@]:0:i}")
    fi
  done
}

check_program() {
  ((${#target[@]})) || usage "name the program: MainClass, File.java or -jar FILE"
  [[ $dialect =~ ^(ompi|mpj|mpijava|)$ ]] || usage "--dialect takes ompi, mpj or mpijava, not '$dialect'"
  [[ -z $directory || -d $directory ]] || usage "--wdir names no directory: $directory"
  [[ -z $directory ]] || anchor_paths
  [[ ${target[0]} != org.jbtl.cli.run.JarMain || -f $user_path ]] || usage "there is no file $user_path"
  [[ $command == run ]] || return 0
  [[ $ranks ]] || usage "say how many ranks to start, with -np N"
  [[ $ranks =~ ^[0-9]{1,9}$ ]] || usage "-np takes a number of ranks, not '$ranks'"
  [[ ${job[timeout]:-1} =~ ^0*[1-9][0-9]{0,8}$ ]] || usage "--timeout takes whole seconds, not '${job[timeout]}'"
  [[ ${job[debug]:-0} =~ ^[0-9]{1,9}(:[0-9]{1,5})?$ ]] || usage "--debug takes RANK or RANK:PORT, not '${job[debug]}'"
}

# A relative path counts from the ranks' directory, as under mpirun, and failing that from this one.
anchor_paths() {
  local entries entry anchored=''
  directory=$(realpath -- "$directory")
  IFS=: read -ra entries <<<"$user_path"
  for entry in "${entries[@]}"; do
    [[ $entry == /* ]] && anchored+=:$entry && continue
    [[ ! -e $directory/${entry%\*} ]] || anchored+=:$directory/$entry
    [[ ${target[0]} == org.jbtl.cli.run.JarMain && $anchored ]] || anchored+=:$PWD/$entry
  done
  user_path=${anchored#:}
  [[ ${target[0]} != org.jbtl.cli.run.JarMain ]] || target[1]=$user_path
  [[ ${target[0]} != *.java || ! -f $directory/${target[0]} ]] || target[0]=$directory/${target[0]}
}
