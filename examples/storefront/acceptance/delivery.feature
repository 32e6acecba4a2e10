Feature: Delivery
  What delivery costs, when it comes and who may take it in.

  Background:
    Given a delivery address in mainland Britain

  Rule: The shopper knows the cost and the day before paying

    # intent: docs/delivery.md:3
    @SHIP-COST-001 @status:derived @persona:Shopper
    Scenario Outline: The charge depends on the service and the basket
      Given goods worth <goods> in the basket
      When the shopper chooses <service> delivery
      Then delivery costs <charge>

      Examples:
        | goods  | service  | charge |
        | £49.99 | standard | £3.95  |
        | £50.00 | standard | £0.00  |
        | £50.00 | next-day | £6.95  |

    # intent: docs/delivery.md:4
    @SHIP-DATE-001 @status:accepted @persona:Shopper @wording:0773bee2
    Scenario: A late next-day order shows the day it will really come
      Given it is 14:01 on a Tuesday
      When the shopper chooses next-day delivery
      Then the promised day is Thursday

  Rule: A parcel reaches the right hands

    # intent: docs/delivery.md:5
    @SHIP-TRACK-001 @status:accepted @persona:Shopper @wording:00145bde
    Scenario: Tracking starts when the parcel leaves
      Given a packed order
      When the carrier collects it
      Then the shopper receives a tracking number

    # intent: docs/delivery.md:6
    @SHIP-AGE-001 @status:proposed @persona:Shopper
    Scenario: A knife cannot be sent to a locker
      Given a bread knife in the basket
      When the shopper chooses where it should go
      Then parcel lockers are not offered
      And they are told that an adult must take it in
