# For the scripts that run module benchmarks: builds jbtl, and sets jdk, work (a scratch directory) and path.

support=$(dirname "${BASH_SOURCE[0]}")
source "$support/locate.sh"
cd "$root"
path=$(scripts/jbtl classpath)
find_jdk javac || die "a JDK 25 is needed"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
path=$work:$path:$root/target/jbtl/tools/*

compile() {
  "$jdk/bin/javac" -d "$work" -cp "$path" "$@"
}
