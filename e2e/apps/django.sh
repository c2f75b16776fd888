#!/usr/bin/env bash
# Django admin on SQLite. Users are in the table auth_user of db.sqlite3.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

# Debian's Django predates users without a password, which came in 5.1.
version=5.2.9
installed=$CACHE/django-$version
python=$installed/env/bin/python

fetch() {
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/env" --override-channels --channel conda-forge "django=$version" python=3.12 >/dev/null
  else
    apt_install python3-venv
    /usr/bin/python3 -m venv env
    env/bin/python -m pip install --quiet "Django==$version"
  fi
}

install_app() { cached "$installed" fetch; }

serve_app() {
  export PYTHONTZPATH=$installed/env/share/zoneinfo:/usr/share/zoneinfo # the one built in is where it was unpacked
  "$python" -m django startproject office .
  "$python" manage.py migrate --verbosity 0
  DJANGO_SUPERUSER_PASSWORD=$APP_PASSWORD "$python" manage.py createsuperuser --noinput --username admin --email ''
  exec "$python" manage.py runserver --noreload "127.0.0.1:$1"
}

main "$@"
