# Given to RuboCop with --require. Prints the documentation of the cops after --only as JSON, and exits.
#
# A cop is documented in the comment above its class. Only the first examples that it corrects in its default
# configuration are fenced as Ruby. A hunt starts from those, and has to keep room for programs of its own.
require "json"

module FixhuntDocs
  VERDICT = /\A# (?:also )?(?:bad|good|ok|okay|better|best|acceptable|allowed)\b/i.freeze
  STARTING_EXAMPLES = 3
  BAD = /\A# (?:also )?bad\b/i.freeze

  class << self
    def of(cop)
      prose, *sections = comment_of(cop).slice_before(/\A@/).to_a
      text = [prose.to_a.join, *sections.map { |tag, *lines| section(tag, lines) }].join("\n")
      count = 0
      text = text.gsub("```ruby") { |fence| (count += 1) > STARTING_EXAMPLES ? "```text" : fence }
      department, name = cop.cop_name.downcase.split("/", 2)
      url = "https://docs.rubocop.org/rubocop/cops_#{department}.html##{department}#{name}"
      { id: cop.cop_name, text: text, url: (url if own?(cop)) }
    end

    private

    def file_of(cop)
      Object.const_source_location(cop.name).to_a.first if Object.respond_to?(:const_source_location)
    end

    def own?(cop)
      file_of(cop).to_s.start_with?(RuboCop::ConfigLoader::RUBOCOP_HOME)
    end

    def comment_of(cop)
      lines = file_of(cop) ? File.readlines(file_of(cop)) : []
      above = lines.take_while { |line| !line.match?(/\A\s*class #{cop.name.split('::').last}\b/) }
      above.reverse.take_while { |line| line.match?(/\A\s*#/) }.reverse.map { |line| line.sub(/\A\s*# ?/, "") }
    end

    def section(tag, lines)
      lines = lines.map { |line| line.delete_prefix("  ") }
      return tag + lines.join unless tag.start_with?("@example")

      is_default = !tag.include?(":") || tag.include?("default")
      tag + lines.slice_before(VERDICT).map { |part| fenced(part, is_default) }.join
    end

    def fenced(lines, is_default)
      verdict = lines.first.match?(VERDICT) ? lines.first : ""
      code = lines.join.delete_prefix(verdict).sub(/\A\n+/, "").sub(/\n+\z/, "")
      return verdict if code.empty?

      "#{verdict.delete_prefix('# ')}```#{is_default && verdict.match?(BAD) ? 'ruby' : 'text'}\n#{code}\n```\n"
    end
  end
end

asked = ARGV[ARGV.index("--only") + 1].split(",")
cops = RuboCop::Cop::Registry.all.select { |cop| asked.include?(cop.cop_name) }
puts JSON.generate(cops.map { |cop| FixhuntDocs.of(cop) })
exit
