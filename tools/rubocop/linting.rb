# Given to RuboCop with --require, for each lint and fix.
GC.enable

# Only hunts and checks name a Ruby. A scan must not pass over a file in silence.
FIXHUNT_GENERATED = !ENV.fetch("FIXHUNT_RUBY", "").empty?

# Adds to each offense whether -a passes it over under its file's configuration, which spares a run to find out.
module FixhuntSafety
  class << self
    def config=(config)
      @known = {} unless config.equal?(@config)
      @config = config
    end

    def unsafe?(name)
      @known.fetch(name) { @known[name] = !RuboCop::Cop::Registry.global.find_by_cop_name(name).new(@config).safe_autocorrect? }
    rescue NoMethodError
      false # this release does not tell, so the run is made
    end
  end

  def hash_for_offense(offense)
    super.merge(unsafe: FixhuntSafety.unsafe?(offense.cop_name))
  end
end
RuboCop::Formatter::JSONFormatter.prepend(FixhuntSafety)

# RuboCop would drop all the files after one that its parser crashes on, or whose corrections never end.
module FixhuntEveryFile
  def process_file(file)
    FixhuntSafety.config = @config_store.for(file)
    super
  rescue RuboCop::Runner::InfiniteCorrectionLoop => e
    warn e.message
    e.offenses
  rescue NoMethodError, TypeError
    raise unless FIXHUNT_GENERATED

    warn "An error occurred while RuboCop was inspecting #{file}."
    []
  end
end
RuboCop::Runner.prepend(FixhuntEveryFile)

# Where no file names a version of Ruby, RuboCop would assume an old one, and refuse newer syntax.
module FixhuntTargetRuby
  def find_version
    Float(ENV.fetch("FIXHUNT_RUBY"))
  end
end
RuboCop::TargetRuby::Default.prepend(FixhuntTargetRuby) if FIXHUNT_GENERATED
