{% import "macros.html" as shared %}
{% set parts, steps = exercise.problem.parts, exercise.format_steps(text) %}
{% macro set_outcomes(part_number, rule_index) %}
  {% if rule_index == 0 %}
        <setOutcomeValue identifier="SCORE"><sum><variable identifier="SCORE"/><baseValue baseType="float">1</baseValue></sum></setOutcomeValue>
  {% endif %}
        <setOutcomeValue identifier="FEEDBACK_{{ part_number }}"><baseValue baseType="identifier">rule_{{ rule_index }}</baseValue></setOutcomeValue>
{% endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<assessmentItem xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1" identifier="{{ item_id }}" title="{{ shared.title(exercise.question) }}" adaptive="false" timeDependent="false" xml:lang="{{ text.lang }}" toolName="risklab">
  {% for part in parts %}
  <responseDeclaration identifier="RESPONSE_{{ loop.index }}" cardinality="{{ 'ordered' if part.kind == 'order' else 'single' }}" baseType="{{ 'float' if part.is_numeric else 'identifier' }}">
    <correctResponse>
      {%- if part.is_numeric %}<value>{{ (part.rules[0] | centre)[0] }}</value>
      {%- else %}{% for label in part.key %}<value>choice_{{ label }}</value>{% endfor %}{% endif -%}
    </correctResponse>
  </responseDeclaration>
  {% endfor %}
  <outcomeDeclaration identifier="SCORE" cardinality="single" baseType="float" normalMaximum="{{ parts | length }}"><defaultValue><value>0</value></defaultValue></outcomeDeclaration>
  <outcomeDeclaration identifier="MAXSCORE" cardinality="single" baseType="float"><defaultValue><value>{{ parts | length }}</value></defaultValue></outcomeDeclaration>
  <outcomeDeclaration identifier="SOLUTION" cardinality="single" baseType="identifier"/>
  {% for part in parts %}
  <outcomeDeclaration identifier="FEEDBACK_{{ loop.index }}" cardinality="single" baseType="identifier"/>
  {% endfor %}
  <itemBody>
    {{ shared.statement(exercise, item_id ~ ".svg", has_steps=false) }}
    {% for part in parts %}
    {% set prompt = exercise.format_part_prompt(part, text) | inline %}
    {% if part.is_numeric %}
    <p>{{ prompt }} <textEntryInteraction responseIdentifier="RESPONSE_{{ loop.index }}" expectedLength="12"/> ({{ part.describe_format(text) }})</p>
    {% else %}
    <{{ part.kind }}Interaction responseIdentifier="RESPONSE_{{ loop.index }}" shuffle="false"{% if part.kind == "choice" %} maxChoices="1"{% endif %}>
      {% if prompt %}<prompt>{{ prompt }}</prompt>{% endif %}
      {% for option in part.options %}
      <simpleChoice identifier="choice_{{ option }}"><strong>{{ option }}</strong> {{ steps.get(option, "") | inline }}</simpleChoice>
      {% endfor %}
    </{{ part.kind }}Interaction>
    {% endif %}
    {% endfor %}
    {{ shared.conventions() }}
  </itemBody>
  <responseProcessing>
    <setOutcomeValue identifier="SCORE"><baseValue baseType="float">0</baseValue></setOutcomeValue>
    <setOutcomeValue identifier="SOLUTION"><baseValue baseType="identifier">shown</baseValue></setOutcomeValue>
    {% for part in parts %}
    {% set number = loop.index %}
    <responseCondition>
      {% if part.is_numeric %}
      {% for rule in part.rules if rule.interval %}
      <response{{ "If" if loop.first else "ElseIf" }}>
        <and>
          <gte><variable identifier="RESPONSE_{{ number }}"/><baseValue baseType="float">{{ rule.interval[0] | float }}</baseValue></gte>
          <lte><variable identifier="RESPONSE_{{ number }}"/><baseValue baseType="float">{{ rule.interval[1] | float }}</baseValue></lte>
        </and>
{{ set_outcomes(number, loop.index0) }}
      </response{{ "If" if loop.first else "ElseIf" }}>
      {% endfor %}
      {% else %}
      <responseIf>
        <match><variable identifier="RESPONSE_{{ number }}"/><correct identifier="RESPONSE_{{ number }}"/></match>
{{ set_outcomes(number, 0) }}
      </responseIf>
      {% endif %}
      <responseElse>
{{ set_outcomes(number, "other") }}
      </responseElse>
    </responseCondition>
    {% endfor %}
  </responseProcessing>
  {% for part in parts %}
  {% set number, label = loop.index, exercise.format_part_label(part) %}
  {% for rule in part.rules if rule.interval or rule.verdict == "correct" %}
  <modalFeedback outcomeIdentifier="FEEDBACK_{{ number }}" identifier="rule_{{ loop.index0 }}" showHide="show"><p>{{ label }} {{ rule | feedback }}</p></modalFeedback>
  {% endfor %}
  <modalFeedback outcomeIdentifier="FEEDBACK_{{ number }}" identifier="rule_other" showHide="show"><p>{{ label }} {{ part.rules[1] | feedback if part.kind == "choice" else text("feedback.wrong") | inline }}</p></modalFeedback>
  {% endfor %}
  <modalFeedback outcomeIdentifier="SOLUTION" identifier="shown" showHide="show" title="{{ text('help_me.solution') }}">{{ exercise.format_solution(text) | prose }}</modalFeedback>
</assessmentItem>
