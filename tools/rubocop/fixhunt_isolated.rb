# Loaded before RuboCop. If that is to run a few cops in its default configuration, it has it load only those.
#
# A hunt calls RuboCop thousands of times, and loading every cop takes longer than linting a batch.
# The others are autoloaded, so a cop that refers to one still finds it.
module FixhuntIsolated
  # With more cops than this, the work outweighs the start.
  FEW = 10
  COP_FILE = %r{\A(?<gem>.+)/lib/rubocop/cop/(?<cop>\w+/\w+)\z}.freeze

  class << self
    def applies?
      return false unless ARGV.include?("--force-default-config") && ARGV.include?("--only")

      # A directive in a comment is read with the list of all cops.
      asked.size <= FEW && ARGV.none? { |name| File.file?(name) && File.binread(name).match?(/rubocop\s*:/) }
    end

    # Whether this is the file of a cop that can wait until it is named.
    def put_off?(path)
      file = COP_FILE.match(path)
      department, name = file && cops_in(file[:gem])[file[:cop].delete("_")]
      # By its bare name, since RuboCop looks for a cop's namesakes in other departments.
      return false if name.nil? || name == "Syntax" || asked.include?(name)

      cops = RuboCop::Cop
      cops.const_set(department, Module.new) unless cops.const_defined?(department, false)
      cops.const_get(department, false).autoload(name, path)
      true
    end

    private

    def asked
      @asked ||= ARGV[ARGV.index("--only") + 1].split(",").map { |cop| cop.split("/").last }
    end

    def cops_in(gem)
      defaults = "#{gem}/config/default.yml"
      @cops_in ||= {}
      @cops_in[gem] ||= (File.file?(defaults) ? File.read(defaults) : "")
        .scan(%r{^(\w+)/(\w+):$}).to_h { |parts| [parts.join("/").downcase, parts] }
    end
  end
end

if FixhuntIsolated.applies?
  # Only for the top level of a file, which is where RuboCop lists its cops.
  def self.require_relative(name)
    from = caller_locations(1, 1).first
    path = File.expand_path(name, File.dirname(from.absolute_path || from.path))
    from.path.end_with?("/rubocop.rb") && FixhuntIsolated.put_off?(path) ? true : require(path)
  end
elsif ARGV == ["--version"]
  # RuboCop would load all its cops before it answers.
  TracePoint.trace(:end) do
    next unless defined?(RuboCop::Version::STRING)

    puts RuboCop::Version::STRING
    $stdout.flush
    exit!(0)
  end
end

# Nearly all that is allocated while loading stays in use. linting.rb turns the collector on again.
GC.disable if ARGV.any? { |word| word.end_with?("/linting.rb") }
