{% import "macros.html" as shared %}
<?xml version="1.0" encoding="UTF-8"?>
<assessmentTest xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1" identifier="{{ bank_id }}" title="risklab: {{ text('title') }}" toolName="risklab">
  <outcomeDeclaration identifier="SCORE" cardinality="single" baseType="float"/>
  <testPart identifier="part" navigationMode="nonlinear" submissionMode="individual">
    <itemSessionControl maxAttempts="1" showFeedback="true"/>
    {% for question, variants in items.items() %}
    <assessmentSection identifier="{{ question.name }}" title="{{ shared.title(question) }}" visible="true">
      <selection select="1"/>
      {% for item_id in variants %}
      <assessmentItemRef identifier="{{ item_id }}" href="{{ item_id }}.xml"/>
      {% endfor %}
    </assessmentSection>
    {% endfor %}
  </testPart>
  <outcomeProcessing>
    <setOutcomeValue identifier="SCORE"><sum><testVariables variableIdentifier="SCORE"/></sum></setOutcomeValue>
  </outcomeProcessing>
</assessmentTest>
