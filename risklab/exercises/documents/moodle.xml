{% import "macros.html" as shared %}
{# One embedded answer. Feedback must not contain "~", "#" or a closing brace. #}
{% macro embed_answer(part) -%}
  {% if part.is_numeric -%}
    {{ "{" }}1:NUMERICAL:
    {%- for rule in part.rules %}{{ "~" if not loop.first }}{{ "=" if rule.verdict == "correct" }}{{ rule | centre | join(":") if rule.interval else "*" }}#{{ rule | feedback }}{% endfor %}}
  {%- elif part.kind == "choice" -%}
    {{ "{" }}1:MULTICHOICE:
    {%- for option in part.options %}{{ "~" if not loop.first }}{{ "=" if option == part.key }}{{ option }}#{{ part.rules[0 if option == part.key else 1] | feedback }}{% endfor %}}
  {%- else -%}
    {% for letter in part.key %}{{ " → " if not loop.first }}{{ "{" }}1:MULTICHOICE:
      {%- for option in part.options %}{{ "~" if not loop.first }}{{ "=" if option == letter }}{{ option }}{% endfor %}}
    {%- endfor %}
  {%- endif %}
{%- endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{% for question, variants in bank.items() %}
<question type="category">
  <category><text>$course$/top/risklab/{{ shared.title(question) }}</text></category>
</question>
{% for exercise in variants %}
{% set parts, diagram = exercise.problem.parts, exercise.problem.diagram %}
{% set is_numerical = parts | length == 1 and parts[0].is_numeric %}
<question type="{{ 'numerical' if is_numerical else 'cloze' }}">
  <name><text>{{ shared.title(question) }} ({{ loop.index }})</text></name>
  <questiontext format="html">
    <text><![CDATA[{{ shared.statement(exercise, "@@PLUGINFILE@@/figure.svg") }}
      {% for part in parts %}
      <p>{{ exercise.format_part_prompt(part, text) | inline }} {{ text("answer.label", format=part.describe_format(text)) }}: {{ embed_answer(part) if not is_numerical }}</p>
      {% endfor %}
      {{ shared.conventions() }}]]></text>
    {% if diagram %}
    <file name="figure.svg" path="/" encoding="base64">{{ diagram.render_svg(text) | base64 }}</file>
    {% endif %}
  </questiontext>
  <generalfeedback format="html"><text><![CDATA[{{ exercise.format_solution(text) | prose }}]]></text></generalfeedback>
  <penalty>0.3333333</penalty>
  <hidden>0</hidden>
  {% if is_numerical %}
  <defaultgrade>1</defaultgrade>
  {% for rule in parts[0].rules %}
  <answer fraction="{{ 100 if rule.verdict == 'correct' else 0 }}" format="moodle_auto_format">
    <text>{{ (rule | centre)[0] }}</text>
    <feedback format="html"><text><![CDATA[{{ rule | feedback }}]]></text></feedback>
    <tolerance>{{ (rule | centre)[1] }}</tolerance>
  </answer>
  {% endfor %}
  <unitgradingtype>0</unitgradingtype>
  <showunits>3</showunits>
  {% endif %}
  <hint format="html"><text><![CDATA[{{ exercise.format_entry("hint", text) | prose }}]]></text></hint>
</question>
{% endfor %}
{% endfor %}
</quiz>
