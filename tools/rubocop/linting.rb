# Given to RuboCop with --require, for each lint and fix.
GC.enable

# Older releases drop all the files that follow one whose corrections never end.
module FixhuntEveryFile
  def process_file(*)
    super
  rescue RuboCop::Runner::InfiniteCorrectionLoop => e
    warn e.message
    e.offenses
  end
end
RuboCop::Runner.prepend(FixhuntEveryFile)

# Where no file names a version of Ruby, RuboCop would assume an old one, and refuse newer syntax.
module FixhuntTargetRuby
  def find_version
    Float(ENV.fetch("FIXHUNT_RUBY"))
  end
end
RuboCop::TargetRuby::Default.prepend(FixhuntTargetRuby) unless ENV.fetch("FIXHUNT_RUBY", "").empty?
