# Finds a JDK and the library. This runs at the start of every rank, so it forks as little as it can.

root=${support%/*/*}
[[ -f $root/pom.xml || -d $root/lib ]] || root=$support/../..
deps=${JBTL_TEST_DEPS:-${HOME:-/tmp}/.cache/jbtl}

die() {
  printf 'jbtl: %s\n' "$*" >&2
  exit 1
}

# Sets jdk and jdk_version if the home $1 is version 25 or later and has the program $2.
try_jdk() {
  local line
  [[ -x $1/bin/$2 && -r $1/release ]] || return 1
  while read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]] && ((BASH_REMATCH[1] >= 25)); then
      jdk=$1 jdk_version=${BASH_REMATCH[1]}
      return 0
    fi
  done <"$1/release"
  return 1
}

# Sets jdk to a home of version 25 or later that has the program $1.
find_jdk() {
  local home
  [[ ${JAVA_HOME:-} ]] && try_jdk "$JAVA_HOME" "$1" && return
  if hash java 2>/dev/null; then
    home=$(readlink -f -- "${BASH_CMDS[java]}") && try_jdk "${home%/bin/java}" "$1" && return
  fi
  for home in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* "$deps/jdk/lib/jvm" \
    "${SDKMAN_DIR:-${HOME:-}/.sdkman}"/candidates/java/* "${HOME:-}"/.jdks/*; do
    try_jdk "$home" "$1" && return
  done
  return 1
}

# Sets class_path to the jars in $lib, in an order that does not depend on the locale.
list_jars() {
  local LC_ALL=C IFS=:
  jars=("$lib"/*.jar)
  [[ -f ${jars[0]} ]] || die "there are no jars in $lib"
  class_path=${jars[*]}
}

# Succeeds if the checkout has been built since its sources last changed.
is_built() {
  local newer
  [[ -f $lib/stamp ]] || return 1
  newer=$(cd "$root" && find pom.xml {mpool,btl-{core,xpmem,tcp,efa,pcie},launch,mpi{,-engine,-mpj},cli}/{pom.xml,src/main} \
    packaging/{jbtl,archive}/{pom.xml,src} -newer "$lib/stamp" -print -quit 2>/dev/null)
  [[ -z $newer ]]
}

# Sets jdk, class_path and lib (empty with JBTL_CLASSPATH), building a checkout if need be.
locate() {
  local program=${1:-java}
  if [[ ${JBTL_CLASSPATH:-} ]]; then
    lib='' class_path=$JBTL_CLASSPATH
  elif [[ ! -f $root/pom.xml ]]; then
    lib=$root/lib
  else
    lib=$root/target/jbtl program=javac
    if ! find_jdk javac || ! is_built; then
      source "$support/build.sh"
      build </dev/null >&2
    fi
  fi
  [[ ${jdk:-} ]] || find_jdk "$program" ||
    die "Java 25 or later is needed, and none was found. Install a JDK 25 and set JAVA_HOME to it."
  [[ -z $lib ]] || list_jars
}

jdk=''
