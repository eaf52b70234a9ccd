# Builds KeyLock's jars from a copy of its sources, without installing them. The release scripts source this from the root.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

maven() {
  mvn --batch-mode --quiet "$@" >&2 || exit 2
}

# build_jars SOURCES RESULT: leaves jars/, the libraries/ that they were compiled against, and the names of their properties.
build_jars() {
  local module modules=()
  for module in "$1"/keylock-*/src; do modules+=("$(basename "${module%/src}")"); done
  mkdir -p "$2/jars"
  maven --file "$1" --projects "$(IFS=,; echo "${modules[*]}")" package dependency:copy-dependencies \
    -Dmaven.test.skip -Dmaven.javadoc.skip -Dmaven.source.skip \
    -DincludeScope=compile -DexcludeGroupIds=io.keylock -DoutputDirectory="$2/libraries"
  cp "$1"/keylock-*/target/*.jar "$2/jars"
  find "$1" -path '*/target/classes/META-INF/spring-configuration-metadata.json' \
    -exec sed -n 's/^ *"name": "\(keylock[^"]*\)".*/\1/p' {} + | sort -u >"$2/properties"
}

# build_release COMMIT: sets $release to that commit's RESULT, which is built once and kept in .cache.
build_release() {
  local commit
  commit=$(git rev-parse --quiet --verify "$1^{commit}") || {
    echo "$0: '$1' is not a commit of this clone. If the clone is shallow, run 'git fetch --unshallow'." >&2
    exit 2
  }
  release=$PWD/.cache/release-$commit
  [[ ! -e $release/.complete ]] || return 0
  echo "Building the jars of $1..." >&2
  rm -rf "$release"
  mkdir "$work/released"
  git archive "$commit" | tar -x -C "$work/released"
  build_jars "$work/released" "$release"
  touch "$release/.complete"
}
