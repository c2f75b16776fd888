#!/usr/bin/env bash
# Redmine on SQLite, with a project named demo and the REST API on.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

export RAILS_ENV=production PATH=/usr/bin:$PATH
seeded=$CACHE/redmine

# Debian keeps Redmine's state under /var and /etc, and migrating is slow, so
# this builds one movable, migrated copy for every run to start from.
install_app() {
  apt_install dbconfig-no-thanks redmine-sqlite redmine ruby-webrick
  [[ -d $seeded ]] && return
  mkdir -p "$CACHE"
  local work link
  work=$(mktemp -d "$seeded.XXXXXX")
  cp -R /usr/share/redmine/. "$work"
  cd "$work" || exit
  find public -type l -lname '../*' -print0 | while read -rd '' link; do
    ln -sfn "$(realpath -m "/usr/share/redmine/$link")" "$link"
  done
  rm instances Gemfile.lock config/database.yml
  mkdir -p instances/default/{config,files,log,tmp,public/plugin_assets}
  echo 'production: {adapter: sqlite3, database: redmine.db, timeout: 5000}' | tee config/database.yml >instances/default/config/database.yml
  od -An -N32 -tx1 /dev/urandom | tr -d ' \n' >instances/default/config/secret_key.txt
  sed -i "s|'/usr/share/redmine|__dir__ + '|" Gemfile
  echo 'gem "webrick"' >Gemfile.local
  bundle install --local --quiet 2>/dev/null
  bundle exec rake db:migrate >/dev/null
  ruby bin/rails runner '
    Redmine::DefaultData::Loader.load("en")
    Setting.rest_api_enabled = "1"
    Setting.login_required = "1"
    Setting.notified_events = []
    Project.create!(name: "Demo", identifier: "demo")'
  cat >config/initializers/99-admin.rb <<'RUBY'
Rails.application.config.after_initialize do
  ActionMailer::Base.perform_deliveries = false
  User.find_by_login("admin").update!(password: ENV.fetch("APP_PASSWORD"), must_change_passwd: false)
end
RUBY
  mv "$work" "$seeded"
}

serve_app() {
  cp -R "$seeded/." .
  exec ruby bin/rails server -u webrick -b 127.0.0.1 -p "$1"
}

main "$@"
